#include "api/program.h"

#include <unistd.h>

#include "common/kernel_requests.h"
#include "common/settings.h"
#include "common/text.h"
#include "runtime/spirv.h"
#include "runtime/system.h"
#include "runtime/trace.h"

namespace cruller::api {
namespace {

struct OriginName {
  build::Origin origin;
  cruller_origin code;
  const char* text;
};

constexpr OriginName origin_names[] = {
    {build::Origin::compiler, CRULLER_ORIGIN_COMPILER, "compiler"},
    {build::Origin::cache, CRULLER_ORIGIN_CACHE, "cache"},
    {build::Origin::bundle, CRULLER_ORIGIN_BUNDLE, "bundle"},
};

cl_program_binary_type binary_type(const ProgramBinary* binary) {
  if (!binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  if (binary->type == BinaryType::executable) return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return binary->type == BinaryType::library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
}

Ref<Module> load_executable(const ClDevice& device, const std::shared_ptr<const ProgramBinary>& binary) {
  if (binary->type != BinaryType::executable) return {};
  return device.device().load(binary);
}

bool checks_bounds() {
  const std::vector<std::string> checks = split_names(setting(Setting::check), ',');
  for (const std::string& check : checks) {
    if (check != "bounds" && check != "none")
      throw Error("CRULLER_CHECK is '", check, "', and takes only bounds or none");
  }
  return std::ranges::count(checks, "bounds") > 0;
}

/// Changes `build` to what the step made of it, and returns the step's code.
cl_int run_step(const Program::Step& step, Program::Build& build, bool from_host, const Program::Maker& maker) {
  const uint64_t start = now_ns();
  build.status = CL_BUILD_ERROR;
  build.module = {};
  build.variants = {};
  try {
    Program::Build asked{.device = build.device, .options = build.options, .binary = build.binary};
    if (checks_bounds() && build.device->limits().type == CL_DEVICE_TYPE_CPU)
      asked.options.insert(0, "-cruller-check-bounds ");
    build::Result result = maker(asked);
    std::function<build::Result()> rebuild;
    if (!from_host || asked.binary->type != BinaryType::executable) {
      if (!from_host) asked.binary = nullptr;
      asked.options.insert(0, concat(large_buffers_option, ' '));
      rebuild = [maker, asked] { return maker(asked); };
    }
    build.large = make_ref<LargeBuild>(build.device->device(), result, std::move(rebuild));
    const OriginName& origin = *std::ranges::find(origin_names, result.origin, &OriginName::origin);
    build.log = std::move(result.log);
    if (!from_host) build.binary = nullptr;
    if (result.status == build::Status::bad_options) return step.bad_options;
    if (result.status != build::Status::ok)
      return result.status == build::Status::failed ? step.failure : step.no_compiler;

    if (specialising() == Specialising::off) result.binary.seed.reset();
    const auto binary = std::make_shared<const ProgramBinary>(std::move(result.binary));
    build.module = load_executable(*build.device, binary);
    build.variants = variants::ProgramVariants::make(build.device->device(), binary, std::move(result.variants),
                                                     std::move(result.request));
    build.binary = binary;
    build.origin = from_host ? CRULLER_ORIGIN_HOST : origin.code;
    build.status = CL_BUILD_SUCCESS;
    if (tracing())
      trace_span("build", step.name, start, concat(binary->target, ", from the ", from_host ? "host" : origin.text));
    return CL_SUCCESS;
  } catch (const std::exception&) {
    const Failure failure = current_failure();
    build.log += failure.reason;
    return failure.code == CL_OUT_OF_HOST_MEMORY ? failure.code : step.failure;
  }
}

}  // namespace

Program::Program(Context& context, Source source, std::string text, std::span<ClDevice* const> devices)
    : _cl_program(&context), source_(source), text_(std::move(text)), devices_(devices.begin(), devices.end()) {
  for (ClDevice* device : devices) builds_.push_back({device});
}

size_t Program::index_of(const ClDevice& device) const {
  const auto found = std::ranges::find(devices_, &device);
  if (found == devices_.end() && device.parent()) return index_of(*device.parent());
  require(found != devices_.end(), CL_INVALID_DEVICE, "the device is not one of the program's");
  return found - devices_.begin();
}

std::vector<ClDevice*> Program::checked_devices(cl_uint count, const cl_device_id* handles) const {
  std::vector<ClDevice*> devices;
  for (cl_device_id handle : checked_list(count, handles, "devices")) {
    // A build for a device serves its sub-devices too.
    const ClDevice& named = checked(handle);
    const auto is_part = [&](const ClDevice* device) { return device->is_within(named); };
    const ClDevice* whole = std::ranges::any_of(devices_, is_part) ? nullptr : devices_[index_of(named)];
    std::ranges::copy_if(devices_, std::back_inserter(devices), [&](const ClDevice* device) {
      return (device == whole || is_part(device)) && std::ranges::count(devices, device) == 0;
    });
  }
  return count > 0 ? devices : devices_;
}

Program::Build Program::build_on(const ClDevice& device) const {
  const std::lock_guard lock(mutex_);
  return builds_[index_of(device)];
}

void Program::adopt(const ClDevice& device, std::shared_ptr<const ProgramBinary> binary) {
  Build& build = builds_[index_of(device)];
  if (source_ == Source::built_in) {
    build.module = load_executable(device, binary);
    build.status = CL_BUILD_SUCCESS;
  }
  build.binary = std::move(binary);
}

std::vector<Program::Build> Program::start_making(std::span<ClDevice* const> devices, std::string_view options) {
  std::vector<Build> work;
  const std::lock_guard lock(mutex_);
  require(kernels_ == 0, CL_INVALID_OPERATION, "the program still has kernels");
  for (const ClDevice* device : devices) {
    work.push_back(builds_[index_of(*device)]);
    work.back().options = options;
    require(work.back().status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "the program is being built already");
  }
  for (const ClDevice* device : devices) builds_[index_of(*device)].status = CL_BUILD_IN_PROGRESS;
  maker_ = getpid();
  return work;
}

void Program::wait_until_made() const {
  std::unique_lock lock(mutex_);
  made_.wait(lock, [this] {
    return std::ranges::count(builds_, CL_BUILD_IN_PROGRESS, &Build::status) == 0 || maker_ != getpid();
  });
}

void Program::make(const Step& step, std::vector<Build> work, const Maker& maker) {
  Failure first;
  for (Build& build : work) {
    const cl_int code = run_step(step, build, source_ == Source::binary, maker);
    if (first.code == CL_SUCCESS) first = {code, build.log};
    const std::lock_guard lock(mutex_);
    std::swap(builds_[index_of(*build.device)], build);
  }
  made_.notify_all();
  require(first.code == CL_SUCCESS, first.code, "cannot ", step.name, " the program: ", first.reason);
}

std::vector<Program::Build> Program::attach_kernel() {
  wait_until_made();
  std::vector<Build> built;
  const std::lock_guard lock(mutex_);
  for (const Build& build : builds_) {
    if (build.module && build.status == CL_BUILD_SUCCESS)
      built.push_back(
          {.device = build.device, .module = build.module, .variants = build.variants, .large = build.large});
  }
  require(!built.empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  ++kernels_;
  return built;
}

void Program::detach_kernel() {
  const std::lock_guard lock(mutex_);
  --kernels_;
}

std::string Program::input() const {
  const std::lock_guard lock(mutex_);
  return specialised_.empty() ? text_ : specialised_;
}

void Program::specialise(cl_uint id, std::string_view value) {
  const std::lock_guard lock(mutex_);
  if (specialised_.empty()) specialised_ = text_;
  specialise_spirv(specialised_, id, value);
}

std::vector<std::string> Program::binaries() const {
  wait_until_made();
  std::vector<std::string> list;
  for (const ClDevice* device : devices_) {
    const Build build = build_on(*device);
    list.push_back(build.binary && source_ != Source::built_in ? write_program_binary(*build.binary) : "");
  }
  return list;
}

std::vector<std::string> Program::kernel_names() const {
  wait_until_made();
  const std::lock_guard lock(mutex_);
  const auto built = std::ranges::find_if(builds_, [](const Build& build) { return bool(build.module); });
  require(built != builds_.end(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");

  std::vector<std::string> names;
  for (const KernelInfo& kernel : built->binary->kernels) {
    if (!is_hidden(kernel.name)) names.push_back(kernel.name);
  }
  return names;
}

Answer Program::query(cl_program_info name) const {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: {
      const std::lock_guard lock(mutex_);
      return static_cast<cl_uint>(host_references() + kernels_);
    }
    case CL_PROGRAM_CONTEXT: return cl_context{&context()};
    case CL_PROGRAM_NUM_DEVICES: return static_cast<cl_uint>(devices_.size());
    case CL_PROGRAM_DEVICES: return std::vector<cl_device_id>(devices_.begin(), devices_.end());
    case CL_PROGRAM_SOURCE: return source_ == Source::opencl_c ? text_ : "";
    case CL_PROGRAM_IL: return std::span(text_.data(), source_ == Source::spirv ? text_.size() : 0);
    case CL_PROGRAM_NUM_KERNELS: return kernel_names().size();
    case CL_PROGRAM_KERNEL_NAMES: return join(kernel_names(), ";");
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return false;
    case CL_PROGRAM_BINARY_SIZES: {
      std::vector<size_t> sizes;
      for (const std::string& binary : binaries()) sizes.push_back(binary.size());
      return sizes;
    }
    default: unknown_query(name);
  }
}

Answer Program::query_build(const ClDevice& device, cl_program_build_info name) const {
  const Build build = build_on(device);
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return build.status;
    case CL_PROGRAM_BUILD_OPTIONS: return build.options;
    case CL_PROGRAM_BUILD_LOG: return build.log;
    case CL_PROGRAM_BINARY_TYPE:
      return !build.binary && source_ == Source::bitcode ? CL_PROGRAM_BINARY_TYPE_INTERMEDIATE
                                                         : binary_type(build.binary.get());
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return size_t{build.binary ? build.binary->global_variable_size : 0};
    default: unknown_query(name);
  }
}

extern "C" {

cl_int clRetainProgram(cl_program program) { return retain(program); }
cl_int clReleaseProgram(cl_program program) { return release(program); }

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t room, void* out, size_t* size) {
  return guarded(handle, [&] {
    const Program& program = checked(handle);
    if (name != CL_PROGRAM_BINARIES) return program.query(name).deliver(room, out, size);
    // This answer is the host's own array, of where to put each binary.
    const std::vector<std::string> binaries = program.binaries();
    const size_t needed = binaries.size() * sizeof(char*);
    require(!out || room >= needed, CL_INVALID_VALUE, "the answer needs ", needed, " bytes, not ", room);
    for (size_t i = 0; out && i < binaries.size(); ++i) {
      if (char* place = static_cast<char**>(out)[i]) std::ranges::copy(binaries[i], place);
    }
    if (size) *size = needed;
  });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                             void* out, size_t* size) {
  return guarded(program, [&] { checked(program).query_build(checked(device), name).deliver(room, out, size); });
}

cl_int clSetProgramReleaseCallback(cl_program program, void (*)(cl_program, void*), void*) {
  return guarded(program, [&] {
    checked(program);
    fail(CL_INVALID_OPERATION, "programs have no destructors to wait for");
  });
}

}  // extern "C"
}  // namespace cruller::api
