// Questions about kernels.
#include "api/kernel.h"
#include "common/image_facts.h"

namespace cruller::api {
namespace {

cl_kernel_arg_address_qualifier address_qualifier(ArgKind kind) {
  switch (kind) {
    case ArgKind::global:
    case ArgKind::image:
    case ArgKind::pipe: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgKind::constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgKind::local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier access_qualifier(Access access) {
  switch (access) {
    case Access::read_only: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case Access::write_only: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case Access::read_write: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

Size3 required_group(const KernelInfo& info) {
  return {info.required_group_size[0], info.required_group_size[1], info.required_group_size[2]};
}

size_t largest_group(const ClDevice& device, const KernelInfo& info) {
  const size_t most = device.device().max_group_size(info);
  return info.required_group_size[0] > 0 ? std::min(most, volume(required_group(info))) : most;
}

Answer query_group(const Kernel& kernel, cl_device_id handle, cl_kernel_work_group_info name) {
  const auto [device, info] = kernel.on(handle);
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return largest_group(device, info);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return kernel.is_built_in() ? Size3{} : required_group(info);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
      require(kernel.is_built_in(), CL_INVALID_VALUE, "only a built-in kernel has a largest global size");
      return Size3{device.limits().max_image_2d, device.limits().max_image_2d, 1};
    case CL_KERNEL_LOCAL_MEM_SIZE: return kernel.local_memory_size(info);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return size_t{info.simd_width};
    case CL_KERNEL_PRIVATE_MEM_SIZE: return info.private_memory_size;
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return device.device().spill_size(info);
    default: unknown_query(name);
  }
}

Answer query_sub_group(const Kernel& kernel, cl_device_id handle, cl_kernel_sub_group_info name,
                       std::span<const std::byte> input, size_t room) {
  const auto [device, info] = kernel.on(handle);
  require(device.has("__opencl_c_subgroups"), CL_INVALID_OPERATION, "the device has no sub-groups");
  const auto sizes = [&](size_t most) {
    Size3 values{1, 1, 1};
    require(!input.empty() && input.size() % sizeof(size_t) == 0 && input.size() <= most * sizeof(size_t),
            CL_INVALID_VALUE, "the input must be 1 to ", most, " sizes");
    std::memcpy(values.data(), input.data(), input.size());
    return values;
  };
  const size_t most = largest_group(device, info);
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: return sizes(3), size_t{info.sub_group_size};
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return device.device().sub_group_count(info, sizes(3));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return divide_up(most, info.sub_group_size);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return size_t{0};
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return size_t{info.required_sub_group_size};
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const size_t count = sizes(1)[0];
      Size3 group{saturating_multiply(count, info.sub_group_size), 1, 1};
      if (info.required_group_size[0] > 0) group = required_group(info);
      if (count == 0 || volume(group) > most || device.device().sub_group_count(info, group) != count) group = {};
      return std::span(group).first(std::clamp<size_t>(room == 0 ? 3 : room / sizeof(size_t), 1, 3));
    }
    default: unknown_query(name);
  }
}

}  // namespace

Answer Kernel::query(cl_kernel_info name) const {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return signature().name;
    case CL_KERNEL_NUM_ARGS: return static_cast<cl_uint>(arguments_.size());
    case CL_KERNEL_REFERENCE_COUNT: return host_references();
    case CL_KERNEL_CONTEXT: return cl_context{&context()};
    case CL_KERNEL_PROGRAM: return cl_program{program_.get()};
    case CL_KERNEL_ATTRIBUTES: return signature().attributes;
    default: unknown_query(name);
  }
}

Answer Kernel::query_arg(cl_uint index, cl_kernel_arg_info name) const {
  const KernelArg& arg = parameter(index);
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return address_qualifier(arg.kind);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return access_qualifier(arg.access);
    case CL_KERNEL_ARG_TYPE_NAME: return arg.type_name;
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return cl_kernel_arg_type_qualifier{arg.type_qualifiers & opencl_qualifier_bits};
    case CL_KERNEL_ARG_NAME: return arg.name;
    default: unknown_query(name);
  }
}

extern "C" {

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void* out, size_t* size) {
  return guarded(kernel, [&] { checked(kernel).query(name).deliver(room, out, size); });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void* out,
                          size_t* size) {
  return guarded(kernel, [&] { checked(kernel).query_arg(index, name).deliver(room, out, size); });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                                void* out, size_t* size) {
  return guarded(kernel, [&] { query_group(checked(kernel), device, name).deliver(room, out, size); });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t input_size,
                               const void* input, size_t room, void* out, size_t* size) {
  return guarded(kernel, [&] {
    const std::span bytes(static_cast<const std::byte*>(input), input ? input_size : 0);
    query_sub_group(checked(kernel), device, name, bytes, room).deliver(room, out, size);
  });
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                  size_t input_size, const void* input, size_t room, void* out, size_t* size) {
  return clGetKernelSubGroupInfo(kernel, device, name, input_size, input, room, out, size);
}

}  // extern "C"
}  // namespace cruller::api
