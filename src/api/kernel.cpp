// Making kernels, and setting their arguments.
#include "api/kernel.h"

#include "api/built_in.h"
#include "api/cl_queue.h"
#include "api/image.h"
#include "api/sampler.h"
#include "common/image_facts.h"
#include "common/kernel_requests.h"

namespace cruller::api {
namespace {

template <class T>
T argument_handle(const KernelArg& parameter, size_t size, const void* value) {
  T handle = nullptr;
  require(size == sizeof(void*), CL_INVALID_ARG_SIZE, "argument '", parameter.name, "' takes a handle of ",
          sizeof(void*), " bytes, not ", size);
  if (value) std::memcpy(&handle, value, sizeof(void*));
  return handle;
}

void check_memory_argument(const KernelArg& parameter, const MemObject& object) {
  const cl_mem_object_type type = object.origin().type;
  if (parameter.kind != ArgKind::image) {
    const bool pipe = parameter.kind == ArgKind::pipe;
    return require(type == (pipe ? CL_MEM_OBJECT_PIPE : CL_MEM_OBJECT_BUFFER), CL_INVALID_MEM_OBJECT, "argument '",
                   parameter.name, "' takes a ", pipe ? "pipe" : "buffer");
  }
  require(object.image(), CL_INVALID_MEM_OBJECT, "argument '", parameter.name, "' takes an image");
  // A kernel for one type would misread the sizes of another. These two are alike.
  const std::string_view name = find_image_type(type)->kernel_name;
  const auto is_line = [](std::string_view text) { return text == "image1d_t" || text == "image1d_buffer_t"; };
  std::string taken = parameter.base_type_name;
  if (const size_t depth = taken.find("_depth"); depth != std::string::npos) taken.erase(depth, 6);
  require(taken.ends_with(name) || (is_line(name) && is_line(parameter.base_type_name)), CL_INVALID_ARG_VALUE,
          "argument '", parameter.name, "' is an ", parameter.base_type_name, ", not an ", name);
  const cl_mem_flags forbidden = parameter.access == Access::read_only ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
  require(!(object.flags() & (forbidden | CL_MEM_NO_ACCESS_INTEL)), CL_INVALID_ARG_VALUE,
          "the image's flags forbid what argument '", parameter.name, "' does");
}

bool same_parameters(const KernelInfo& a, const KernelInfo& b) {
  return std::ranges::equal(
      a.args, b.args, [](const KernelArg& x, const KernelArg& y) { return x.kind == y.kind && x.size == y.size; });
}

Use use_by(const KernelArg& parameter) {
  const bool reads_only = parameter.kind == ArgKind::constant ||
                          (parameter.kind == ArgKind::image && parameter.access == Access::read_only);
  return reads_only ? Use::read : Use::update;
}

size_t after_local(size_t offset, size_t size) {
  return saturating_add(round_up(std::min(offset, SIZE_MAX / 2), host_alignment), size);
}

}  // namespace

Kernel::Kernel(Program& program, std::string_view name) : _cl_kernel(&program.context()), program_(&program) {
  const std::vector<Program::Build> builds = program.attach_kernel();
  try {
    for (const Program::Build& build : builds) {
      const std::vector<KernelInfo>& kernels = build.module->binary().kernels;
      const auto found = std::ranges::find(kernels, name, &KernelInfo::name);
      if (found == kernels.end() || is_hidden(name)) continue;
      const auto index = static_cast<uint32_t>(found - kernels.begin());
      instances_.push_back({build.device, build.module, index,
                            build.variants ? build.variants->of_kernel(index) : nullptr, build.large});
      has_variants_ |= bool(instances_.back().variants);
      require(same_parameters(*found, signature()), CL_INVALID_KERNEL_DEFINITION, "kernel ", name,
              " differs between devices");
    }
    require(!instances_.empty(), CL_INVALID_KERNEL_NAME, "the program has no kernel named '", name, "'");
    require(instances_.size() == builds.size(), CL_INVALID_KERNEL_DEFINITION, "some devices lack kernel ", name);
    arguments_.resize(
        std::ranges::count_if(signature().args, [](const KernelArg& arg) { return !is_hidden(arg.name); }));
  } catch (...) {
    program.detach_kernel();
    throw;
  }
}

Kernel::~Kernel() { program_->detach_kernel(); }

Ref<Kernel> Kernel::clone() const {
  auto copy = make_ref<Kernel>(*program_, signature().name);
  copy->arguments_ = arguments_;
  copy->reachable_ = reachable_;
  return copy;
}

const Kernel::Instance* Kernel::find_instance(const ClDevice& device) const {
  const auto found = std::ranges::find(instances_, &device, &Instance::device);
  if (found != instances_.end()) return &*found;
  return device.parent() ? find_instance(*device.parent()) : nullptr;
}

std::pair<const ClDevice&, const KernelInfo&> Kernel::on(cl_device_id device) const {
  const Instance* instance = device                   ? find_instance(checked(device))
                             : instances_.size() == 1 ? instances_.data()
                                                      : nullptr;
  require(instance, CL_INVALID_DEVICE, "name a device that the kernel was built for");
  return {*instance->device, instance->info()};
}

const KernelArg& Kernel::parameter(cl_uint index) const {
  require(index < arguments_.size(), CL_INVALID_ARG_INDEX, "kernel ", signature().name, " has ", arguments_.size(),
          " arguments, so none with index ", index);
  return signature().args[index];
}

void Kernel::set_arg(cl_uint index, size_t size, const void* value) {
  const KernelArg& arg = parameter(index);
  Argument& argument = arguments_[index];
  if (is_built_in() && index == 0) {
    require(value, CL_INVALID_ARG_VALUE, "the accelerator is null");
    const auto& modes = checked(argument_handle<cl_accelerator_intel>(arg, size, value)).modes();
    argument.bytes.assign(reinterpret_cast<const char*>(&modes), sizeof modes);
  } else if (arg.kind == ArgKind::value) {
    require(value, CL_INVALID_ARG_VALUE, "the value of argument '", arg.name, "' is null");
    require(size == arg.size, CL_INVALID_ARG_SIZE, "argument '", arg.name, "' takes ", arg.size, " bytes, not ", size);
    argument.bytes.assign(static_cast<const char*>(value), size);
  } else if (arg.kind == ArgKind::local) {
    require(!value, CL_INVALID_ARG_VALUE, "argument '", arg.name, "' is local memory, so its value must be null");
    require(size > 0, CL_INVALID_ARG_SIZE, "argument '", arg.name, "' is local memory, and needs a size");
    argument.local_size = size;
  } else if (arg.base_type_name == "queue_t") {
    require(value, CL_INVALID_ARG_VALUE, "the value of argument '", arg.name, "' is null");
    require(checked(argument_handle<cl_command_queue>(arg, size, value), CL_INVALID_DEVICE_QUEUE).is_on_device(),
            CL_INVALID_DEVICE_QUEUE, "argument '", arg.name, "' takes a queue with CL_QUEUE_ON_DEVICE");
    argument.bytes = "\1";
  } else if (arg.kind == ArgKind::sampler) {
    require(value, CL_INVALID_ARG_VALUE, "the value of argument '", arg.name, "' is null");
    const uint64_t bits = checked(argument_handle<cl_sampler>(arg, size, value)).bits();
    argument.bytes.assign(reinterpret_cast<const char*>(&bits), sizeof bits);
  } else {
    const bool may_be_null = arg.kind == ArgKind::global || arg.kind == ArgKind::constant;
    require(value || may_be_null, CL_INVALID_ARG_VALUE, "the value of argument '", arg.name, "' is null");
    const auto object = argument_handle<cl_mem>(arg, size, value);
    if (object || !may_be_null) check_memory_argument(arg, checked(object));
    argument = {.object = object};
  }
  argument.set = true;
}

void Kernel::set_shared_arg(cl_uint index, const void* address) {
  require(context().most(&DeviceLimits::shared_virtual_memory), CL_INVALID_OPERATION,
          "no device has shared virtual memory");
  const KernelArg& arg = parameter(index);
  require(arg.kind == ArgKind::global || arg.kind == ArgKind::constant, CL_INVALID_ARG_VALUE, "argument '", arg.name,
          "' is not a pointer to global or constant memory");
  const bool is_system = address && !context().find_shared(address).memory;
  require(!is_system || context().most(&DeviceLimits::system_memory), CL_INVALID_ARG_VALUE,
          "the pointer is not into memory from clSVMAlloc");
  arguments_[index] = {
      .set = true, .shared = address, .is_system = is_system, .may_be_large = is_system && may_be_large(address)};
}

void Kernel::set_exec_info(cl_kernel_exec_info name, size_t size, const void* value) {
  require(context().most(&DeviceLimits::shared_virtual_memory), CL_INVALID_OPERATION,
          "no device has shared virtual memory");
  require(value, CL_INVALID_VALUE, "the value is null");
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS && size % sizeof(void*) == 0)
    return reachable_.assign(static_cast<void* const*>(value), static_cast<void* const*>(value) + size / sizeof(void*));
  require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && size == sizeof(cl_bool), CL_INVALID_VALUE,
          "there is no setting ", name, " of ", size, " bytes");
  require(!*static_cast<const cl_bool*>(value) || context().most(&DeviceLimits::system_memory), CL_INVALID_OPERATION,
          "only the CPU device can use the host's own memory");
}

size_t Kernel::local_memory_size(const KernelInfo& info) const {
  size_t size = info.local_memory_size;
  for (const Argument& argument : arguments_) {
    if (argument.local_size > 0) size = after_local(size, argument.local_size);
  }
  return size;
}

Binding Kernel::bind(uint32_t index, const ClDevice& device) const {
  const KernelArg& arg = signature().args[index];
  const Argument& argument = arguments_[index];
  if (argument.shared) {
    const Place place = context().find_shared(argument.shared);
    require(bool(place.memory), CL_INVALID_KERNEL_ARGS, "the memory of argument '", arg.name, "' has been freed");
    return {index, use_by(arg), place.memory, place.offset};
  }
  require(Handle::is_live(argument.object, _cl_mem::kind), CL_INVALID_MEM_OBJECT, "the memory object of argument '",
          arg.name, "' has been released");
  auto& object = static_cast<MemObject&>(*argument.object);
  if (arg.kind == ArgKind::image) {
    check_memory_argument(arg, object);  // Another object may have taken a released one's address.
    object.check_acquired();
    const cl_image_format& format = object.image()->format;
    require(supports_format(device.device(), format) &&
                (arg.access == Access::read_only ||
                 device.device().writes_format(format, arg.access == Access::read_write)),
            CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks the image format of argument '", arg.name, "'");
    require(!is_packed_yuv(format) || ImageFacts::of(arg.type_qualifiers).reads_packed_yuv,
            CL_IMAGE_FORMAT_NOT_SUPPORTED, "the kernel's binary is too old to read packed YUV; compile it again");
  }
  if (!object.storage().traits().read_only) return {index, use_by(arg), &object};
  const bool reads_only = use_by(arg) == Use::read || (arg.type_qualifiers & CL_KERNEL_ARG_TYPE_CONST) ||
                          (object.flags() & CL_MEM_READ_ONLY);
  require(reads_only || device.limits().imports_dma_bufs, CL_INVALID_OPERATION, "argument '", arg.name,
          "' is not const, nor is its object CL_MEM_READ_ONLY, and ", read_only_file);
  return {index, reads_only ? Use::read : Use::update, &object};
}

/// A kernel that checks its accesses has a hidden argument for each pointer.
void Kernel::give_extents(Launch& launch) const {
  const std::vector<KernelArg>& args = launch.kernel().args;
  for (uint32_t i = 0, hidden = arguments_.size(); i < arguments_.size(); ++i) {
    if (!has_extent(args[i].kind)) continue;
    Extent extent = arguments_[i].is_system ? unknown_extent : Extent{0, arguments_[i].local_size};
    if (const auto bound = std::ranges::find(launch.bindings, i, &Binding::arg); bound != launch.bindings.end())
      extent = {bound->offset, bound->memory->size()};
    std::memcpy(&launch.args[args.at(hidden++).offset], &extent, sizeof extent);
  }
}

Launch Kernel::prepare(const ClDevice& device) const {
  const Instance* instance = find_instance(device);
  require(instance, CL_INVALID_PROGRAM_EXECUTABLE, "the kernel was not built for the queue's device");
  const KernelInfo& info = instance->info();
  Launch launch{instance->module,      instance->index, {}, std::string(info.arg_block_size, '\0'), {}, {},
                info.local_memory_size};
  launch.bindings.reserve(arguments_.size());
  bool is_large = false;
  for (uint32_t i = 0; i < arguments_.size(); ++i) {
    const Argument& argument = arguments_[i];
    char* place = launch.args.data() + info.args[i].offset;
    require(argument.set, CL_INVALID_KERNEL_ARGS, "argument '", info.args[i].name, "' of kernel ", info.name,
            " has not been set");
    if (argument.is_system) {
      require(device.limits().system_memory, CL_INVALID_OPERATION, "argument '", info.args[i].name,
              "' is not from clSVMAlloc, and so only the CPU device can use it");
      std::memcpy(place, &argument.shared, sizeof argument.shared);
      is_large |= argument.may_be_large;
    } else if (argument.object || argument.shared) {
      is_large |= launch.bindings.emplace_back(bind(i, device)).memory->size() > largest_allocation;
    } else if (argument.local_size > 0) {
      const uint64_t offset = after_local(launch.local_memory_size, 0);
      std::memcpy(place, &offset, sizeof offset);
      launch.local_memory_size = after_local(offset, argument.local_size);
    } else {
      std::ranges::copy(argument.bytes, place);
    }
  }
  const uint64_t most = device.limits().local_memory_size;
  require(launch.local_memory_size <= most, CL_OUT_OF_RESOURCES, "kernel ", info.name, " needs ",
          launch.local_memory_size, " bytes of local memory, and the device has ", most);
  for (const void* address : reachable_) {
    const Place place = context().find_shared(address);
    is_large |= place.memory ? place.memory->size() > largest_allocation
                             : device.limits().system_memory && may_be_large(address);
    if (place.memory) launch.reachable.push_back(place.memory);
  }
  if (info.args.size() > arguments_.size()) give_extents(launch);
  if (is_large && instance->large) instance->large->widen(launch);
  return launch;
}

void Kernel::choose_variant(const ClDevice& device, Launch& launch) const {
  const Instance& instance = *find_instance(device);
  // Nothing is known of the host's own memory, not even that it is apart from the other arguments'.
  if (instance.variants && launch.module.get() == instance.module.get() &&
      std::ranges::none_of(arguments_, &Argument::is_system))
    instance.variants->choose(launch);
}

extern "C" {

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* code) {
  return returning(handle, code, [&] {
    Program& program = checked(handle);
    require(name, CL_INVALID_VALUE, "the kernel's name is null");
    return make_ref<Kernel>(program, name);
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel* out, cl_uint* count) {
  return guarded(handle, [&] {
    Program& program = checked(handle);
    const std::vector<std::string> names = program.kernel_names();
    if (out) {
      require(room >= names.size(), CL_INVALID_VALUE, "the program has ", names.size(),
              " kernels, and there is room for ", room);
      std::vector<Ref<Kernel>> kernels(names.size());
      std::ranges::transform(names, kernels.begin(),
                             [&](const std::string& name) { return make_ref<Kernel>(program, name); });
      std::ranges::transform(kernels, out, hand_over<Kernel>);
    }
    if (count) *count = names.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* code) {
  return returning(kernel, code, [&] { return checked(kernel).clone(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retain(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return release(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return guarded(kernel, [&] { checked(kernel).set_arg(index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* address) {
  return guarded(kernel, [&] { checked(kernel).set_shared_arg(index, address); });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  return guarded(handle, [&] { checked(handle).set_exec_info(name, size, value); });
}

}  // extern "C"
}  // namespace cruller::api
