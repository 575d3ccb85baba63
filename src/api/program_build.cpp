// Making programs, and building, compiling and linking them.
#include "api/background_builds.h"
#include "api/program.h"
#include "common/settings.h"

namespace cruller::api {
namespace {

using ProgramNotify = void (*)(cl_program, void*);

// With no compiler a build still "fails" rather than being refused, so that the host goes on to show its log.
constexpr Program::Step build_step{"build", Action::build, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE,
                                   CL_BUILD_PROGRAM_FAILURE};
constexpr Program::Step compile_step{"compile", Action::compile, CL_INVALID_COMPILER_OPTIONS,
                                     CL_COMPILE_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE};
constexpr Program::Step link_step{"link", Action::link, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE,
                                  CL_LINK_PROGRAM_FAILURE};

std::string_view text_or_empty(const char* text) { return text ? text : ""; }

std::optional<build::Language> language_of(const Program& program) {
  switch (program.source()) {
    case Program::Source::opencl_c: return build::Language::opencl_c;
    case Program::Source::spirv: return build::Language::spirv;
    case Program::Source::bitcode: return build::Language::bitcode;
    default: return std::nullopt;
  }
}

build::Result build_from_binary(const Program::Build& before, std::string_view options) {
  std::string complaint = build::check_build_options(options);
  if (!complaint.empty()) return {build::Status::bad_options, std::move(complaint), {}};
  if (before.binary->type == BinaryType::executable) {
    build::Result result{build::Status::ok, "", *before.binary};
    if (result.binary.seed && specialising() != Specialising::off)
      result.variants = build::find_variants({*result.binary.seed, result.binary.target});
    return result;
  }
  const ProgramBinary* input = before.binary.get();
  return build::link_programs({&input, 1}, "", before.device->device().target());
}

std::shared_ptr<const ProgramBinary> checked_binary(const ClDevice& device, const unsigned char* bytes, size_t size) {
  require(bytes && size > 0, CL_INVALID_VALUE, "a binary is empty");
  try {
    auto binary =
        std::make_shared<const ProgramBinary>(read_program_binary({reinterpret_cast<const char*>(bytes), size}));
    if (!device.device().runs_target(binary->target)) {
      throw Error("the binary is for ", binary->target, ", and the device is ", device.device().target().name);
    }
    return binary;
  } catch (const Error& error) {
    fail(CL_INVALID_BINARY, error.what());
  }
}

/// cl_khr_spir: the LLVM bitcode that all the devices were given, or nothing.
std::string_view spir_in(std::span<const unsigned char*> binaries, const size_t* sizes) {
  const auto bytes = [&](size_t i) {
    return std::string_view(reinterpret_cast<const char*>(binaries[i]), binaries[i] ? sizes[i] : 0);
  };
  if (!bytes(0).starts_with("BC\xc0\xde") && !bytes(0).starts_with("\xde\xc0\x17\x0b")) return {};
  for (size_t i = 1; i < binaries.size(); ++i)
    require(bytes(i) == bytes(0), CL_INVALID_BINARY, "the devices of a program must all get the same SPIR");
  return bytes(0);
}

bool has_good_options(const Program::Step& step, std::string_view options) {
  try {
    parse_build_options(options, step.action);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// With a callback it returns at once, so `maker` must own all that it uses. Only bad options are still an error here.
void make_and_notify(Program& program, const Program::Step& step, std::span<ClDevice* const> devices,
                     std::string_view options, ProgramNotify notify, void* user_data, const Program::Maker& maker) {
  const Ref<Program> alive = &program;
  const bool waits = !notify || !has_good_options(step, options);
  std::vector<Program::Build> work = program.start_making(devices, options);
  if (waits) return program.make(step, std::move(work), maker);
  build_in_background([=, &step] { guarded(alive.get(), [&] { alive->make(step, work, maker); }, step.name); },
                      [=] { notify(alive.get(), user_data); });
}

/// What each input is on a device; nothing if none was compiled for it.
std::vector<std::shared_ptr<const ProgramBinary>> link_inputs(std::span<const cl_program> handles,
                                                              const ClDevice& device) {
  std::vector<std::shared_ptr<const ProgramBinary>> inputs;
  for (cl_program handle : handles) {
    const Program& program = checked(handle);
    program.wait_until_made();
    if (std::ranges::count(program.checked_devices(0, nullptr), &device) == 0) continue;
    Program::Build build = program.build_on(device);
    if (build.binary && build.binary->type != BinaryType::executable) inputs.push_back(std::move(build.binary));
  }
  require(inputs.empty() || inputs.size() == handles.size(), CL_INVALID_OPERATION,
          "an input is neither a compiled object nor a library");
  return inputs;
}

}  // namespace

extern "C" {

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(count > 0 && strings, CL_INVALID_VALUE, "there is no source");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i], CL_INVALID_VALUE, "string ", i, " of the source is null");
      std::string_view part = lengths && lengths[i] ? std::string_view(strings[i], lengths[i]) : strings[i];
      // A length from sizeof counts the NUL. Text with NULs inside it may be UTF-16, and is left whole.
      if (part.find('\0') == part.find_last_not_of('\0') + 1) part = part.substr(0, part.find('\0'));
      source += part;
    }
    return make_ref<Program>(context, Program::Source::opencl_c, std::move(source), context.devices());
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void* il, size_t size, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(context.any_device_has("cl_khr_il_program"), CL_INVALID_OPERATION, "no device of the context takes SPIR-V");
    const std::string_view bytes(static_cast<const char*>(il), il ? size : 0);
    require(bytes.starts_with(wire::spirv_magic) && size % 4 == 0, CL_INVALID_VALUE, "the bytes are not SPIR-V");
    return make_ref<Program>(context, Program::Source::spirv, std::string(bytes), context.devices());
  });
}

cl_program clCreateProgramWithILKHR(cl_context context, const void* il, size_t size, cl_int* code) {
  return clCreateProgramWithIL(context, il, size, code);
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  return guarded(handle, [&] {
    Program& program = checked(handle);
    require(program.context().any_device_has("cl_khr_il_program"), CL_INVALID_OPERATION,
            "no device of the context takes SPIR-V");
    require(program.source() == Program::Source::spirv, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    require(value, CL_INVALID_VALUE, "the value is null");
    program.specialise(id, {static_cast<const char*>(value), size});
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* device_handles,
                                     const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(count > 0 && device_handles && sizes && binaries, CL_INVALID_VALUE, "a list is empty");
    const std::vector<ClDevice*> devices = context.checked_devices(count, device_handles);
    if (const std::string_view spir = spir_in({binaries, count}, sizes); !spir.empty()) {
      if (statuses) std::fill_n(statuses, count, CL_SUCCESS);
      return make_ref<Program>(context, Program::Source::bitcode, std::string(spir), devices);
    }
    const auto program = make_ref<Program>(context, Program::Source::binary, "", devices);
    Failure failure;
    for (cl_uint i = 0; i < count; ++i) {
      cl_int status = CL_SUCCESS;
      try {
        program->adopt(*devices[i], checked_binary(*devices[i], binaries[i], sizes[i]));
      } catch (const ClError& error) {
        status = error.code();
        if (failure.code == CL_SUCCESS) failure = current_failure();
      }
      if (statuses) statuses[i] = status;
    }
    require(failure.code == CL_SUCCESS, failure.code, failure.reason);
    return program;
  });
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* device_handles, const char* given,
                      ProgramNotify notify, void* user_data) {
  return guarded(handle, [&] {
    Program& program = checked(handle);
    const std::vector<ClDevice*> devices = program.checked_devices(count, device_handles);
    require(notify || !user_data, CL_INVALID_VALUE, "there is user data but no callback");
    if (program.source() == Program::Source::built_in) {  // Ready as it is, but Beignet's programs build it.
      if (notify) notify(handle, user_data);
      return;
    }
    require(program.source() != Program::Source::link, CL_INVALID_OPERATION,
            "a program from clLinkProgram cannot be built");
    const auto maker = [input = program.input(), language = language_of(program)](const Program::Build& before) {
      return language ? build::build_program(input, before.options, before.device->device().target(), *language)
                      : build_from_binary(before, before.options);
    };
    make_and_notify(program, build_step, devices, text_or_empty(given), notify, user_data, maker);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* device_handles, const char* given,
                        cl_uint header_count, const cl_program* header_programs, const char** header_names,
                        ProgramNotify notify, void* user_data) {
  return guarded(handle, [&] {
    Program& program = checked(handle);
    const std::vector<ClDevice*> devices = program.checked_devices(count, device_handles);
    require(notify || !user_data, CL_INVALID_VALUE, "there is user data but no callback");
    checked_list(header_count, header_programs, "headers");
    std::vector<std::pair<std::string, std::string>> headers;
    for (const char* name : checked_list(header_count, header_names, "header names")) {
      require(name, CL_INVALID_VALUE, "a header's name is null");
      headers.emplace_back(name, checked(header_programs[headers.size()]).text());
    }
    const auto language = language_of(program);
    require(language.has_value(), CL_INVALID_OPERATION, "the program has no source to compile");
    const auto maker = [input = program.input(), headers, language](const Program::Build& before) {
      std::vector<build::Header> views(headers.size());
      std::ranges::transform(headers, views.begin(),
                             [](const auto& one) { return build::Header{one.first, one.second}; });
      return build::compile_program(input, before.options, views, before.device->device().target(), *language);
    };
    make_and_notify(program, compile_step, devices, text_or_empty(given), notify, user_data, maker);
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint count, const cl_device_id* device_handles, const char* given,
                         cl_uint input_count, const cl_program* input_handles, ProgramNotify notify, void* user_data,
                         cl_int* code) {
  Ref<Program> program;
  const cl_int status = guarded(handle, [&] {
    Context& context = checked(handle);
    require(input_count > 0 && input_handles, CL_INVALID_VALUE, "there is nothing to link");
    require(notify || !user_data, CL_INVALID_VALUE, "there is user data but no callback");
    std::vector<ClDevice*> devices = context.checked_devices(count, device_handles);
    if (devices.empty()) devices.assign(context.devices().begin(), context.devices().end());
    std::vector<ClDevice*> linkable;
    std::map<const ClDevice*, std::vector<std::shared_ptr<const ProgramBinary>>> inputs;
    for (ClDevice* device : devices) {
      inputs[device] = link_inputs({input_handles, input_count}, *device);
      if (!inputs[device].empty()) linkable.push_back(device);
    }
    require(!linkable.empty(), CL_INVALID_OPERATION, "no input is a compiled object or a library");

    program = make_ref<Program>(context, Program::Source::link, "", devices);
    hand_over(program);
    const auto maker = [inputs](const Program::Build& before) {
      const auto& held = inputs.at(before.device);
      std::vector<const ProgramBinary*> binaries(held.size());
      std::ranges::transform(held, binaries.begin(), [](const auto& binary) { return binary.get(); });
      return build::link_programs(binaries, before.options, before.device->device().target());
    };
    make_and_notify(*program, link_step, linkable, text_or_empty(given), notify, user_data, maker);
  });
  if (code) *code = status;
  // A link that fails still gives its program, for the sake of the log.
  if (status == CL_SUCCESS || status == CL_LINK_PROGRAM_FAILURE) return program.get();
  if (program) program->release(*program);
  return nullptr;
}

}  // extern "C"
}  // namespace cruller::api
