// Reads, writes, copies and fills of buffers and images.
#include "api/copies.h"

namespace cruller::api {
namespace {

enum class Direction { to_host, from_host };

void enqueue_transfer(ClQueue& queue, cl_command_type type, Direction direction, const Box& box, const Place& host,
                      const Sync& sync) {
  const bool reads = direction == Direction::to_host;
  static_cast<const MemObject&>(*box.place.memory).check_host_access(reads, !reads);
  require(host.offset != 0, CL_INVALID_VALUE, "the host pointer is null");
  queue.enqueue(type, reads ? Copy{box.place, host, box.extent} : Copy{host, box.place, box.extent}, sync);
}

}  // namespace

extern "C" {

cl_int clEnqueueReadBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box box = buffer_range(checked_buffer(queue.context(), buffer), offset, size);
    enqueue_transfer(queue, CL_COMMAND_READ_BUFFER, Direction::to_host, box, host_place(pointer),
                     {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box box = buffer_range(checked_buffer(queue.context(), buffer), offset, size);
    enqueue_transfer(queue, CL_COMMAND_WRITE_BUFFER, Direction::from_host, box, host_place(pointer),
                     {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void* pointer, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box box = buffer_box(checked_buffer(queue.context(), buffer), origin, region, row_pitch, slice_pitch);
    const Box host = host_box(pointer, host_origin, region, host_row_pitch, host_slice_pitch);
    enqueue_transfer(queue, CL_COMMAND_READ_BUFFER_RECT, Direction::to_host, box, host.place,
                     {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void* pointer, cl_uint wait_count,
                                const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box box = buffer_box(checked_buffer(queue.context(), buffer), origin, region, row_pitch, slice_pitch);
    const Box host = host_box(pointer, host_origin, region, host_row_pitch, host_slice_pitch);
    enqueue_transfer(queue, CL_COMMAND_WRITE_BUFFER_RECT, Direction::from_host, box, host.place,
                     {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueReadImage(cl_command_queue handle, cl_mem memory, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t row_pitch, size_t slice_pitch, void* pointer, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    MemObject& image = checked_image(queue.context(), memory);
    const Box box = image_box(image, origin, region);
    const Place host = host_side_of_image(image, pointer, box.extent, row_pitch, slice_pitch);
    enqueue_transfer(queue, CL_COMMAND_READ_IMAGE, Direction::to_host, box, host, {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueWriteImage(cl_command_queue handle, cl_mem memory, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t row_pitch, size_t slice_pitch, const void* pointer,
                           cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    MemObject& image = checked_image(queue.context(), memory);
    const Box box = image_box(image, origin, region);
    const Place host = host_side_of_image(image, pointer, box.extent, row_pitch, slice_pitch);
    enqueue_transfer(queue, CL_COMMAND_WRITE_IMAGE, Direction::from_host, box, host,
                     {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue handle, cl_mem source, cl_mem target, size_t source_offset,
                           size_t target_offset, size_t size, cl_uint wait_count, const cl_event* waits,
                           cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    queue.enqueue(CL_COMMAND_COPY_BUFFER,
                  buffer_copy(queue.context(), source, target, source_offset, target_offset, size),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue handle, cl_mem source, cl_mem target, const size_t* source_origin,
                               const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                               size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    queue.enqueue(CL_COMMAND_COPY_BUFFER_RECT,
                  box_copy(queue.context(), {source, source_origin, source_row_pitch, source_slice_pitch},
                           {target, target_origin, target_row_pitch, target_slice_pitch}, region),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyImage(cl_command_queue handle, cl_mem source, cl_mem target, const size_t* source_origin,
                          const size_t* target_origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    queue.enqueue(CL_COMMAND_COPY_IMAGE,
                  image_copy(queue.context(), source, target, source_origin, target_origin, region),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue handle, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    queue.enqueue(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                  image_to_buffer(queue.context(), image, buffer, origin, region, offset), {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue handle, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    queue.enqueue(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                  buffer_to_image(queue.context(), buffer, image, offset, origin, region), {wait_count, waits, event});
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue handle, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    queue.enqueue(CL_COMMAND_FILL_BUFFER, buffer_fill(queue.context(), buffer, pattern, pattern_size, offset, size),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueFillImage(cl_command_queue handle, cl_mem memory, const void* color, const size_t* origin,
                          const size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    queue.enqueue(CL_COMMAND_FILL_IMAGE, image_fill(queue.context(), memory, color, origin, region),
                  {wait_count, waits, event});
  });
}

}  // extern "C"
}  // namespace cruller::api
