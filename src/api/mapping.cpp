#include "api/mapping.h"

#include "runtime/shared_access.h"

namespace cruller::api {
namespace {

void* enqueue_map(ClQueue& queue, cl_command_type type, MemObject& object, const Box& box, cl_map_flags flags,
                  const Sync& sync) {
  const bool writes = checked_map_flags(flags);
  object.check_host_access(flags & CL_MAP_READ, flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION));
  require(box.extent[0] > 0, CL_INVALID_VALUE, "the size is 0");
  queue.enqueue(type, show_to_host(&object, box.place.offset, box.span()), sync);
  object.add_mapping({box.place.offset, box.span(), writes});
  return object.host_address() + box.place.offset;
}

}  // namespace

bool checked_map_flags(cl_map_flags flags) {
  require(flags <= (CL_MAP_READ | CL_MAP_WRITE) || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE, flags,
          " is not a valid set of map flags");
  return flags != CL_MAP_READ;
}

HostTask show_to_host(const Ref<Memory>& memory, size_t offset, size_t size) {
  return [=] {
    const SharedAccess access(*memory, memory->storage().traits().read_only ? Use::read : Use::update);
    memory->storage().on_host(memory->range(offset, size), Use::read);
  };
}

HostTask take_from_host(const Ref<Memory>& memory, size_t offset, size_t size) {
  return [=] {
    const SharedAccess access(*memory, Use::update);
    memory->storage().host_wrote(memory->range(offset, size));
  };
}

HostTask checked_migration(std::vector<Ref<Memory>> objects, cl_mem_migration_flags flags) {
  require(flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED), CL_INVALID_VALUE, flags,
          " is not a valid set of migration flags");
  if (flags != CL_MIGRATE_MEM_OBJECT_HOST) objects.clear();
  return [objects = std::move(objects)] {
    for (const Ref<Memory>& object : objects) object->on_host(Use::read);
  };
}

extern "C" {

void* clEnqueueMapBuffer(cl_command_queue handle, cl_mem memory, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event, cl_int* code) {
  return returning(handle, code, [&] {
    ClQueue& queue = checked(handle);
    MemObject& buffer = checked_buffer(queue.context(), memory);
    return enqueue_map(queue, CL_COMMAND_MAP_BUFFER, buffer, buffer_range(buffer, offset, size), flags,
                       {wait_count, waits, event, blocking});
  });
}

void* clEnqueueMapImage(cl_command_queue handle, cl_mem memory, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                        cl_uint wait_count, const cl_event* waits, cl_event* event, cl_int* code) {
  return returning(handle, code, [&] {
    ClQueue& queue = checked(handle);
    MemObject& image = checked_image(queue.context(), memory);
    const Box box = image_box(image, origin, region);
    const bool has_slices = find_image_type(image.image()->type)->has_slices();
    require(row_pitch && (slice_pitch || !has_slices), CL_INVALID_VALUE, "there is nowhere to put the pitches");
    *row_pitch = box.place.row_pitch;
    if (slice_pitch) *slice_pitch = has_slices ? box.place.slice_pitch : 0;
    return enqueue_map(queue, CL_COMMAND_MAP_IMAGE, image, box, flags, {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue handle, cl_mem memory, void* pointer, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    MemObject& object = checked_in(queue.context(), memory);
    const MemObject::Mapping mapping = object.take_mapping(pointer);
    try {
      queue.enqueue(CL_COMMAND_UNMAP_MEM_OBJECT,
                    mapping.writes ? take_from_host(&object, mapping.offset, mapping.size) : Command(),
                    {wait_count, waits, event});
    } catch (...) {
      object.add_mapping(mapping);
      throw;
    }
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue handle, cl_uint count, const cl_mem* memories,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    require(count > 0 && memories, CL_INVALID_VALUE, "there are no memory objects to migrate");
    std::vector<Ref<Memory>> objects;
    for (cl_mem memory : std::span(memories, count)) objects.emplace_back(&checked_in(queue.context(), memory));
    queue.enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, checked_migration(std::move(objects), flags),
                  {wait_count, waits, event});
  });
}

}  // extern "C"
}  // namespace cruller::api
