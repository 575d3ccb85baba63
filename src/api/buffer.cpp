// Making buffers and sub-buffers.
#include "api/external_memory.h"
#include "runtime/host_copy.h"

namespace cruller::api {
namespace {

Ref<MemObject> make_buffer(Context& context, const cl_mem_properties* list, cl_mem_flags flags, size_t size,
                           void* host_pointer) {
  MemProperties properties(context, list);
  MemObject::Origin origin = checked_origin(CL_MEM_OBJECT_BUFFER, flags, host_pointer);
  origin.properties = std::move(properties.words);
  context.check_allocation(size, CL_INVALID_BUFFER_SIZE);
  if (properties.descriptor) {
    return import_mem_object(context, std::move(origin), *properties.descriptor, 0, size, std::nullopt,
                             CL_INVALID_BUFFER_SIZE);
  }
  Ref<MemObject> buffer = make_mem_object(context, std::move(origin), size, std::nullopt, true);
  if (flags & CL_MEM_COPY_HOST_PTR) copy_on_host({host_place(host_pointer), {buffer}, {size, 1, 1}});
  return buffer;
}

}  // namespace

extern "C" {

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer, cl_int* code) {
  return returning(context, code, [&] { return make_buffer(checked(context), nullptr, flags, size, host_pointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* host_pointer, cl_int* code) {
  return returning(context, code, [&] { return make_buffer(checked(context), properties, flags, size, host_pointer); });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle).context();
    MemObject& parent = checked_buffer(context, handle);
    require(!parent.origin().source, CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE, "a sub-buffer needs a cl_buffer_region");
    const auto [offset, size] = *static_cast<const cl_buffer_region*>(info);
    require(size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    require(saturating_add(offset, size) <= parent.size(), CL_INVALID_VALUE, "the region runs past the buffer's ",
            parent.size(), " bytes");
    MemObject::Origin origin = checked_view_origin(CL_MEM_OBJECT_BUFFER, flags, parent, offset);
    require(offset % host_alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin must be a multiple of ",
            host_alignment);
    return make_ref<MemObject>(context, std::move(origin), parent, offset, size, std::nullopt);
  });
}

}  // extern "C"
}  // namespace cruller::api
