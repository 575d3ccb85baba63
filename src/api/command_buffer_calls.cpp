#include "api/command_buffer.h"
#include "api/copies.h"

namespace cruller::api {
namespace {

/// The arguments that every clCommand call has.
struct RecordingPlace {
  cl_command_buffer_khr buffer;
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_sync_point_khr* waits;
  cl_sync_point_khr* point;

  void record(const std::function<CommandBuffer::Entry(CommandBuffer&)>& make) const {
    CommandBuffer& owner = checked(buffer);
    require(!queue, CL_INVALID_COMMAND_QUEUE, "a command takes no queue: its command buffer has only one");
    const cl_sync_point_khr added =
        owner.record(checked_list(wait_count, waits, "sync points", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR),
                     [&] { return make(owner); });
    if (point) *point = added;
  }
};

cl_int record_command(const RecordingPlace& place, const cl_mutable_command_khr* command,
                      const std::function<Command(const ClQueue&)>& make, const char* call = __builtin_FUNCTION()) {
  const auto entry = [&](CommandBuffer& buffer) {
    require(!command, CL_INVALID_VALUE, "only a launch is mutable");
    return CommandBuffer::Entry(std::in_place_index<0>, make(buffer.queue()));
  };
  return guarded(place.buffer, [&] { place.record(entry); }, call);
}

}  // namespace

extern "C" {

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint count, const cl_command_queue* queues,
                                               const cl_command_buffer_properties_khr* properties, cl_int* code) {
  return returning(count > 0 && queues ? *queues : nullptr, code, [&] {
    require(count == 1 && queues, CL_INVALID_VALUE, "a command buffer has one queue");
    return make_ref<CommandBuffer>(checked(*queues), properties);
  });
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer) { return retain(buffer); }
cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer) { return release(buffer); }

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr buffer) {
  return guarded(buffer, [&] { checked(buffer).finalize(); });
}

cl_int clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue* queues, cl_command_buffer_khr handle,
                                 cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    CommandBuffer& buffer = checked(handle);
    require(checked_list(count, queues, "queues").size() <= 1, CL_INVALID_VALUE, "a command buffer has one queue");
    buffer.enqueue(queues ? checked(*queues) : buffer.queue(), {wait_count, waits, event});
  });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr buffer, cl_command_buffer_info_khr name, size_t room, void* out,
                                 size_t* size) {
  return guarded(buffer, [&] { checked(buffer).query(name).deliver(room, out, size); });
}

cl_int clCommandBarrierWithWaitListKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_uint wait_count,
                                       const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                                       cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command, [](const ClQueue&) { return Command(); });
}

cl_int clCommandCopyBufferKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_mem source, cl_mem target,
                              size_t source_offset, size_t target_offset, size_t size, cl_uint wait_count,
                              const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                              cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command, [&](const ClQueue& on) {
    return buffer_copy(on.context(), source, target, source_offset, target_offset, size);
  });
}

cl_int clCommandCopyBufferRectKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_mem source, cl_mem target,
                                  const size_t* source_origin, const size_t* target_origin, const size_t* region,
                                  size_t source_row_pitch, size_t source_slice_pitch, size_t target_row_pitch,
                                  size_t target_slice_pitch, cl_uint wait_count, const cl_sync_point_khr* waits,
                                  cl_sync_point_khr* point, cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command, [&](const ClQueue& on) {
    return box_copy(on.context(), {source, source_origin, source_row_pitch, source_slice_pitch},
                    {target, target_origin, target_row_pitch, target_slice_pitch}, region);
  });
}

cl_int clCommandCopyBufferToImageKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_mem buffer, cl_mem image,
                                     size_t offset, const size_t* origin, const size_t* region, cl_uint wait_count,
                                     const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                                     cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command, [&](const ClQueue& on) {
    return buffer_to_image(on.context(), buffer, image, offset, origin, region);
  });
}

cl_int clCommandCopyImageKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_mem source, cl_mem target,
                             const size_t* source_origin, const size_t* target_origin, const size_t* region,
                             cl_uint wait_count, const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                             cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command, [&](const ClQueue& on) {
    return image_copy(on.context(), source, target, source_origin, target_origin, region);
  });
}

cl_int clCommandCopyImageToBufferKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_mem image, cl_mem buffer,
                                     const size_t* origin, const size_t* region, size_t offset, cl_uint wait_count,
                                     const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                                     cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command, [&](const ClQueue& on) {
    return image_to_buffer(on.context(), image, buffer, origin, region, offset);
  });
}

cl_int clCommandFillBufferKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_mem buffer, const void* pattern,
                              size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                              const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                              cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command, [&](const ClQueue& on) {
    return buffer_fill(on.context(), buffer, pattern, pattern_size, offset, size);
  });
}

cl_int clCommandFillImageKHR(cl_command_buffer_khr handle, cl_command_queue queue, cl_mem image, const void* color,
                             const size_t* origin, const size_t* region, cl_uint wait_count,
                             const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                             cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command,
                        [&](const ClQueue& on) { return image_fill(on.context(), image, color, origin, region); });
}

cl_int clCommandSVMMemcpyKHR(cl_command_buffer_khr handle, cl_command_queue queue, void* target, const void* source,
                             size_t size, cl_uint wait_count, const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                             cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command,
                        [&](const ClQueue& on) { return svm_copy(on, target, source, size); });
}

cl_int clCommandSVMMemFillKHR(cl_command_buffer_khr handle, cl_command_queue queue, void* target, const void* pattern,
                              size_t pattern_size, size_t size, cl_uint wait_count, const cl_sync_point_khr* waits,
                              cl_sync_point_khr* point, cl_mutable_command_khr* command) {
  return record_command({handle, queue, wait_count, waits, point}, command,
                        [&](const ClQueue& on) { return svm_fill(on, target, pattern, pattern_size, size); });
}

cl_int clCommandNDRangeKernelKHR(cl_command_buffer_khr handle, cl_command_queue queue,
                                 const cl_ndrange_kernel_command_properties_khr* properties, cl_kernel kernel,
                                 cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* group,
                                 cl_uint wait_count, const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                                 cl_mutable_command_khr* command) {
  return guarded(handle, [&] {
    RecordingPlace{handle, queue, wait_count, waits, point}.record([&](CommandBuffer& buffer) -> CommandBuffer::Entry {
      auto launch = std::make_unique<RecordedLaunch>(buffer, properties, checked_in(buffer.context(), kernel),
                                                     GivenRange{dimensions, offset, global, group});
      if (command) *command = launch.get();
      return launch;
    });
  });
}

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr handle, const cl_mutable_base_config_khr* config) {
  return guarded(handle, [&] {
    CommandBuffer& buffer = checked(handle);
    require(config && config->type == CL_STRUCTURE_TYPE_MUTABLE_BASE_CONFIG_KHR && !config->next &&
                config->mutable_dispatch_list,
            CL_INVALID_VALUE, "the updates must be the list of a cl_mutable_base_config_khr");
    buffer.update(checked_list(config->num_mutable_dispatch, config->mutable_dispatch_list, "updates"));
  });
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr command, cl_mutable_command_info_khr name, size_t room,
                                  void* out, size_t* size) {
  return guarded(command, [&] { checked(command).query(name).deliver(room, out, size); });
}

}  // extern "C"
}  // namespace cruller::api
