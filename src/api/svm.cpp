// Coarse-grained shared virtual memory.
#include <bit>

#include "api/mapping.h"
#include "runtime/system.h"

namespace cruller::api {
namespace {

ClQueue& checked_svm_queue(cl_command_queue handle) {
  ClQueue& queue = checked(handle);
  require(queue.device().limits().shared_virtual_memory, CL_INVALID_OPERATION,
          "the device has no shared virtual memory");
  return queue;
}

/// `size` bytes of shared virtual memory, or of the host's own.
Place checked_address(const ClQueue& queue, const void* address, size_t size) {
  require(address, CL_INVALID_VALUE, "a pointer is null");
  Place place = queue.context().find_shared(address);
  require(!place.memory || size <= place.memory->size() - place.offset, CL_INVALID_VALUE,
          "the range runs past its shared allocation");
  return place;
}

Place checked_shared(const ClQueue& queue, const void* address, size_t size) {
  Place place = checked_address(queue, address, size);
  require(bool(place.memory), CL_INVALID_VALUE, "the pointer is not into memory from clSVMAlloc");
  return place;
}

}  // namespace

extern "C" {

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return returning(handle, nullptr, [&] {
    Context& context = checked(handle);
    require(context.most(&DeviceLimits::shared_virtual_memory), CL_INVALID_OPERATION,
            "no device has shared virtual memory");
    require(flags <= CL_MEM_READ_ONLY && std::popcount(flags) <= 1, CL_INVALID_VALUE,
            "shared memory is coarse-grained, and takes one flag for access");
    context.check_allocation(size, CL_INVALID_BUFFER_SIZE);
    require(std::popcount(alignment) <= 1 && alignment <= page_size, CL_INVALID_VALUE,
            "the alignment must be a power of two, up to ", page_size);
    return context.allocate_shared(size, alignment);
  });
}

void clSVMFree(cl_context context, void* address) {
  guarded(context, [&] { checked(context).free_shared(address); });
}

cl_int clEnqueueSVMFree(cl_command_queue handle, cl_uint count, void* pointers[],
                        void (*free_them)(cl_command_queue, cl_uint, void*[], void*), void* user_data,
                        cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    const std::span given = checked_list(count, pointers, "pointers");
    const auto task = [=, &queue, list = std::vector(given.begin(), given.end())]() mutable {
      if (free_them) return free_them(handle, count, list.data(), user_data);
      for (void* address : list) clSVMFree(&queue.context(), address);
    };
    queue.enqueue(CL_COMMAND_SVM_FREE, HostTask(task), {wait_count, waits, event});
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue handle, cl_bool blocking, void* target, const void* source, size_t size,
                          cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    Copy copy = checked_copy(checked_address(queue, source, size), checked_address(queue, target, size), {size, 1, 1});
    queue.enqueue(CL_COMMAND_SVM_MEMCPY, std::move(copy), {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue handle, void* target, const void* pattern, size_t pattern_size, size_t size,
                           cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    const Box to{checked_address(queue, target, size), {size, 1, 1}};
    queue.enqueue(CL_COMMAND_SVM_MEMFILL, checked_fill(to, pattern, pattern_size), {wait_count, waits, event});
  });
}

cl_int clEnqueueSVMMap(cl_command_queue handle, cl_bool blocking, cl_map_flags flags, void* address, size_t size,
                       cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    checked_map_flags(flags);
    require(size > 0, CL_INVALID_VALUE, "the size is 0");
    const Ref<Memory> memory = checked_shared(queue, address, size).memory;
    queue.enqueue(CL_COMMAND_SVM_MAP, show_to_host(memory, 0, memory->size()), {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue handle, void* address, cl_uint wait_count, const cl_event* waits,
                         cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    const Place place = checked_shared(queue, address, 0);
    queue.enqueue(CL_COMMAND_SVM_UNMAP, take_from_host(place.memory, place.offset, place.memory->size() - place.offset),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue handle, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                              cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    require(count > 0 && pointers, CL_INVALID_VALUE, "there is no memory to migrate");
    std::vector<Ref<Memory>> objects(count);
    for (cl_uint i = 0; i < count; ++i) objects[i] = checked_shared(queue, pointers[i], sizes ? sizes[i] : 0).memory;
    queue.enqueue(CL_COMMAND_SVM_MIGRATE_MEM, checked_migration(std::move(objects), flags), {wait_count, waits, event});
  });
}

}  // extern "C"
}  // namespace cruller::api
