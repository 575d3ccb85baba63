// Making buffers, sub-buffers and pipes.
#include "api/external_memory.h"
#include "common/kernel_io.h"
#include "runtime/host_copy.h"

namespace cruller::api {
namespace {

void check_buffer_size(const Context& context, size_t size, cl_int code) {
  const uint64_t most = context.most(&DeviceLimits::max_allocation);
  require(size > 0 && size <= most, code, "the size is ", size, " bytes, and must be from 1 to ", most);
}

Ref<MemObject> make_buffer(Context& context, const cl_mem_properties* list, cl_mem_flags flags, size_t size,
                           void* host_pointer) {
  MemProperties properties(context, list);
  MemObject::Origin origin = checked_origin(CL_MEM_OBJECT_BUFFER, flags, host_pointer);
  origin.properties = std::move(properties.words);
  check_buffer_size(context, size, CL_INVALID_BUFFER_SIZE);
  if (properties.descriptor) {
    return import_mem_object(context, std::move(origin), *properties.descriptor, 0, size, std::nullopt,
                             CL_INVALID_BUFFER_SIZE);
  }
  Ref<MemObject> buffer = make_mem_object(context, std::move(origin), size, std::nullopt, true);
  if (flags & CL_MEM_COPY_HOST_PTR) copy_on_host({host_place(host_pointer), {buffer}, {size, 1, 1}});
  return buffer;
}

MemObject& checked_pipe(cl_mem handle) {
  MemObject& pipe = checked(handle);
  require(pipe.origin().type == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
  return pipe;
}

Answer query_pipe(const MemObject& pipe, cl_pipe_info name) {
  switch (name) {
    case CL_PIPE_PACKET_SIZE: return pipe.origin().packet_size;
    case CL_PIPE_MAX_PACKETS: return pipe.origin().packet_count;
    case CL_PIPE_PROPERTIES: return pipe.origin().properties;
    default: unknown_query(name);
  }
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

cl_mem clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                    const cl_pipe_properties* properties, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    constexpr cl_mem_flags only_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    require(context.any_device_has("__opencl_c_pipes"), CL_INVALID_OPERATION, "no device of the context has pipes");
    require(!(flags & ~only_flags), CL_INVALID_VALUE, "a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
    require(!properties || properties[0] == 0, CL_INVALID_VALUE, "pipes have no properties");
    require(packet_size > 0 && packet_size <= max_pipe_packet_size && packet_count > 0, CL_INVALID_PIPE_SIZE,
            "a pipe needs at least one packet, of 1 to ", max_pipe_packet_size, " bytes");
    const size_t size = pipe_packets_offset + size_t{packet_size} * packet_count;
    check_buffer_size(context, size, CL_MEM_OBJECT_ALLOCATION_FAILURE);

    MemObject::Origin origin{.type = CL_MEM_OBJECT_PIPE,
                             .flags = flags ? flags : only_flags,
                             .packet_size = packet_size,
                             .packet_count = packet_count};
    if (properties) origin.properties = {0};
    Ref<MemObject> pipe = make_mem_object(context, std::move(origin), size, std::nullopt, false);
    const PipeHeader header{packet_count, packet_size, {}};
    std::memcpy(pipe->on_host(Use::update), &header, sizeof header);
    return pipe;
  });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t room, void* out, size_t* size) {
  return guarded(pipe, [&] {
    require(checked(pipe).context().any_device_has("__opencl_c_pipes"), CL_INVALID_OPERATION,
            "no device of the context has pipes");
    query_pipe(checked_pipe(pipe), name).deliver(room, out, size);
  });
}

}  // extern "C"
}  // namespace cruller::api
