// Making pipes, and asking about them. kernels/common/pipes.cl has their reads and writes.
#include "api/mem_object.h"
#include "common/kernel_io.h"

namespace cruller::api {
namespace {

void require_pipes(const Context& context) {
  require(context.any_device_has("__opencl_c_pipes"), CL_INVALID_OPERATION, "no device of the context has pipes");
}

Ref<MemObject> make_pipe(Context& context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                         const cl_pipe_properties* properties) {
  constexpr cl_mem_flags only_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
  require_pipes(context);
  require(!(flags & ~only_flags), CL_INVALID_VALUE, "a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
  require(!properties || properties[0] == 0, CL_INVALID_VALUE, "pipes have no properties");
  require(packet_size > 0 && packet_size <= max_pipe_packet_size && packet_count > 0, CL_INVALID_PIPE_SIZE,
          "a pipe needs at least one packet, of 1 to ", max_pipe_packet_size, " bytes");
  const size_t size = pipe_packets_offset + size_t{packet_size} * packet_count;
  context.check_allocation(size, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  MemObject::Origin origin{.type = CL_MEM_OBJECT_PIPE,
                           .flags = flags ? flags : only_flags,
                           .packet_size = packet_size,
                           .packet_count = packet_count};
  if (properties) origin.properties = {0};
  Ref<MemObject> pipe = make_mem_object(context, std::move(origin), size, std::nullopt, false);
  const PipeHeader header{packet_count, packet_size, {}};
  std::memcpy(pipe->on_host(Use::update), &header, sizeof header);
  return pipe;
}

Answer query_pipe(const MemObject& pipe, cl_pipe_info name) {
  require_pipes(pipe.context());
  require(pipe.origin().type == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
  switch (name) {
    case CL_PIPE_PACKET_SIZE: return pipe.origin().packet_size;
    case CL_PIPE_MAX_PACKETS: return pipe.origin().packet_count;
    case CL_PIPE_PROPERTIES: return pipe.origin().properties;
    default: unknown_query(name);
  }
}

}  // namespace

extern "C" {

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                    const cl_pipe_properties* properties, cl_int* code) {
  return returning(context, code,
                   [&] { return make_pipe(checked(context), flags, packet_size, packet_count, properties); });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t room, void* out, size_t* size) {
  return guarded(pipe, [&] { query_pipe(checked(pipe), name).deliver(room, out, size); });
}

}  // extern "C"

}  // namespace cruller::api
