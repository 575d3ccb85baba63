#include "api/built_in.h"

#include "api/program.h"
#include "common/text.h"
#include "runtime/built_in.h"

namespace cruller::api {
namespace {

constexpr std::string_view motion_kernel = "block_motion_estimate_intel";
constexpr size_t macroblock_size = 16;

enum MotionArgument : uint32_t { modes_arg, source_arg, reference_arg, predictors_arg, vectors_arg, residuals_arg };

void check_motion_image(const ImageLayout& image, const Range& region) {
  require(image.format.image_channel_order == CL_R && image.format.image_channel_data_type == CL_UNORM_INT8,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "motion estimation takes images of CL_R and CL_UNORM_INT8");
  for (int axis = 0; axis < 2; ++axis) {
    require(region.offset[axis] + region.global[axis] <= image.size[axis], CL_INVALID_IMAGE_SIZE,
            "the region of interest runs outside an image");
  }
}

}  // namespace

std::vector<cl_name_version> built_in_kernels(const Device& device) {
  if (find_built_in("motion", device).empty()) return {};
  return {name_version(motion_kernel, CL_MAKE_VERSION(1, 0, 0))};
}

Accelerator::Accelerator(Context& context, const cl_motion_estimation_desc_intel& modes)
    : _cl_accelerator_intel(&context), modes_(modes) {
  constexpr cl_int code = CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL;
  require(modes.mb_block_type <= CL_ME_MB_TYPE_4x4_INTEL, code, "there is no block type ", modes.mb_block_type);
  require(modes.subpixel_mode <= CL_ME_SUBPIXEL_MODE_QPEL_INTEL, code, "there is no sub-pixel mode ",
          modes.subpixel_mode);
  require(modes.sad_adjust_mode <= CL_ME_SAD_ADJUST_MODE_HAAR_INTEL, code, "there is no distortion measure ",
          modes.sad_adjust_mode);
  require(modes.search_path_type <= CL_ME_SEARCH_PATH_RADIUS_4_4_INTEL ||
              modes.search_path_type == CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL,
          code, "there is no search path ", modes.search_path_type);
}

Answer Accelerator::query(cl_accelerator_info_intel name) const {
  switch (name) {
    case CL_ACCELERATOR_DESCRIPTOR_INTEL: return modes_;
    case CL_ACCELERATOR_REFERENCE_COUNT_INTEL: return host_references();
    case CL_ACCELERATOR_CONTEXT_INTEL: return cl_context{&context()};
    case CL_ACCELERATOR_TYPE_INTEL: return cl_uint{CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL};
    default: unknown_query(name);
  }
}

Range motion_range(const Launch& launch, const Range& region) {
  const KernelInfo& kernel = launch.kernel();
  cl_motion_estimation_desc_intel modes{};
  std::memcpy(&modes, &launch.args[kernel.args[modes_arg].offset], sizeof modes);
  const size_t across = divide_up(region.global[0], macroblock_size);
  const size_t down = divide_up(region.global[1], macroblock_size);
  const size_t blocks = across * down << 2 * modes.mb_block_type;

  require(std::ranges::count(launch.bindings, vectors_arg, &Binding::arg) > 0, CL_INVALID_KERNEL_ARGS,
          "the buffer for the vectors is null");
  for (const Binding& binding : launch.bindings) {
    if (binding.arg <= reference_arg) {
      check_motion_image(*binding.memory->image(), region);
      continue;
    }
    const size_t needed = binding.arg == predictors_arg
                              ? across * down * sizeof(cl_short2)
                              : blocks * (binding.arg == vectors_arg ? sizeof(cl_short2) : sizeof(cl_ushort));
    require(binding.memory->size() - binding.offset >= needed, CL_INVALID_BUFFER_SIZE, kernel.args[binding.arg].name,
            " needs ", needed, " bytes");
  }
  const size_t group = kernel.required_group_size[0];
  return {2, region.offset, {across * group, down, 1}, {group, 1, 1}};
}

extern "C" {

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count, const cl_device_id* device_handles,
                                             const char* names, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(count > 0 && device_handles, CL_INVALID_VALUE, "the program needs a device");
    const std::vector<ClDevice*> devices = context.checked_devices(count, device_handles);
    const std::vector<std::string> wanted = split_names(names ? names : "", ';');
    require(!wanted.empty(), CL_INVALID_VALUE, "no kernel is named");
    for (const std::string& name : wanted)
      require(name == motion_kernel, CL_INVALID_VALUE, "there is no built-in kernel '", name, "'");

    const auto program = make_ref<Program>(context, Program::Source::built_in, "", devices);
    for (const ClDevice* device : devices) {
      const std::string_view bytes = find_built_in("motion", device->device());
      require(!bytes.empty(), CL_INVALID_VALUE, "this build of Cruller has no built-in kernels");
      program->adopt(*device, read_built_in(bytes));
    }
    return program;
  });
}

cl_accelerator_intel clCreateAcceleratorINTEL(cl_context handle, cl_accelerator_type_intel type, size_t size,
                                              const void* description, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(type == CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL, CL_INVALID_ACCELERATOR_TYPE_INTEL,
            "there is no accelerator of type ", type);
    require(context.any_device([](const ClDevice& device) { return !built_in_kernels(device.device()).empty(); }),
            CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL, "this build of Cruller has no built-in kernels");
    require(description && size == sizeof(cl_motion_estimation_desc_intel), CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL,
            "the descriptor must be a cl_motion_estimation_desc_intel");
    return make_ref<Accelerator>(context, *static_cast<const cl_motion_estimation_desc_intel*>(description));
  });
}

cl_int clRetainAcceleratorINTEL(cl_accelerator_intel accelerator) { return retain(accelerator); }
cl_int clReleaseAcceleratorINTEL(cl_accelerator_intel accelerator) { return release(accelerator); }

cl_int clGetAcceleratorInfoINTEL(cl_accelerator_intel accelerator, cl_accelerator_info_intel name, size_t room,
                                 void* out, size_t* size) {
  return guarded(accelerator, [&] { checked(accelerator).query(name).deliver(room, out, size); });
}

}  // extern "C"
}  // namespace cruller::api
