// Reads, writes, copies and fills of buffers and images.
#include "api/region.h"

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

/// Where the pixels of a box of an image lie in a buffer, with no gaps.
Place packed_in(MemObject& buffer, size_t offset, const Size3& extent) {
  Place place = buffer_range(buffer, offset, volume(extent)).place;
  place.row_pitch = extent[0];
  place.slice_pitch = extent[0] * extent[1];
  return place;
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
    const Box from = buffer_range(checked_buffer(queue.context(), source), source_offset, size);
    const Box to = buffer_range(checked_buffer(queue.context(), target), target_offset, size);
    require(size > 0, CL_INVALID_VALUE, "the size is 0");
    queue.enqueue(CL_COMMAND_COPY_BUFFER, checked_copy(from.place, to.place, to.extent), {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue handle, cl_mem source, cl_mem target, const size_t* source_origin,
                               const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                               size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box from = buffer_box(checked_buffer(queue.context(), source), source_origin, region, source_row_pitch,
                                source_slice_pitch);
    const Box to = buffer_box(checked_buffer(queue.context(), target), target_origin, region, target_row_pitch,
                              target_slice_pitch);
    require(source != target || from.place.row_pitch == to.place.row_pitch ||
                from.place.slice_pitch == to.place.slice_pitch,
            CL_INVALID_VALUE, "a copy within one buffer cannot change both pitches");
    queue.enqueue(CL_COMMAND_COPY_BUFFER_RECT, checked_copy(from.place, to.place, to.extent),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyImage(cl_command_queue handle, cl_mem source, cl_mem target, const size_t* source_origin,
                          const size_t* target_origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    MemObject& first = checked_image(queue.context(), source);
    MemObject& second = checked_image(queue.context(), target);
    require(std::memcmp(&first.image()->format, &second.image()->format, sizeof(cl_image_format)) == 0,
            CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
    Box from = image_box(first, source_origin, region);
    Box to = image_box(second, target_origin, region);
    if (from.extent != to.extent) {  // One is a 1D array, whose layers are the other's rows.
      Box& array = from.extent[2] > 1 ? from : to;
      array.place.row_pitch = array.place.slice_pitch;
      std::swap(array.extent[1], array.extent[2]);
    }
    queue.enqueue(CL_COMMAND_COPY_IMAGE, checked_copy(from.place, to.place, to.extent), {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue handle, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box from = image_box(checked_image(queue.context(), image), origin, region);
    const Place to = packed_in(checked_buffer(queue.context(), buffer), offset, from.extent);
    queue.enqueue(CL_COMMAND_COPY_IMAGE_TO_BUFFER, checked_copy(from.place, to, from.extent),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue handle, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box to = image_box(checked_image(queue.context(), image), origin, region);
    const Place from = packed_in(checked_buffer(queue.context(), buffer), offset, to.extent);
    queue.enqueue(CL_COMMAND_COPY_BUFFER_TO_IMAGE, checked_copy(from, to.place, to.extent), {wait_count, waits, event});
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue handle, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    const Box to = buffer_range(checked_buffer(queue.context(), buffer), offset, size);
    queue.enqueue(CL_COMMAND_FILL_BUFFER, checked_fill(to, pattern, pattern_size), {wait_count, waits, event});
  });
}

cl_int clEnqueueFillImage(cl_command_queue handle, cl_mem memory, const void* color, const size_t* origin,
                          const size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    MemObject& image = checked_image(queue.context(), memory);
    const Box to = image_box(image, origin, region);
    require(color, CL_INVALID_VALUE, "the colour is null");
    const std::string pixel = pack_pixel(image.image()->format, color);
    require(!image.storage().traits().read_only, CL_INVALID_OPERATION, read_only_file);
    queue.enqueue(CL_COMMAND_FILL_IMAGE, Fill{to.place, to.extent, pixel}, {wait_count, waits, event});
  });
}

}  // extern "C"
}  // namespace cruller::api
