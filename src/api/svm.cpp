// Shared virtual memory. On the CPU all memory is that, and fine-grained.
#include <bit>

#include "api/copies.h"
#include "api/mapping.h"
#include "runtime/system.h"

namespace cruller::api {
namespace {

void require_svm(const ClQueue& queue) {
  require(queue.device().limits().shared_virtual_memory, CL_INVALID_OPERATION,
          "the device has no shared virtual memory");
}

ClQueue& checked_svm_queue(cl_command_queue handle) {
  ClQueue& queue = checked(handle);
  require_svm(queue);
  return queue;
}

/// `size` bytes of shared virtual memory, or of the host's own.
Place checked_address(const ClQueue& queue, const void* address, size_t size) {
  require_svm(queue);
  require(address, CL_INVALID_VALUE, "a pointer is null");
  Place place = queue.context().find_shared(address);
  require(!place.memory || size <= place.memory->size() - place.offset, CL_INVALID_VALUE,
          "the range runs past its shared allocation");
  return place;
}

/// It has no memory only if the device can use the host's own.
Place checked_shared(const ClQueue& queue, const void* address, size_t size) {
  Place place = checked_address(queue, address, size);
  require(place.memory || queue.device().limits().system_memory, CL_INVALID_VALUE,
          "the pointer is not into memory from clSVMAlloc");
  return place;
}

}  // namespace

Copy svm_copy(const ClQueue& queue, void* target, const void* source, size_t size) {
  return checked_copy(checked_address(queue, source, size), checked_address(queue, target, size), {size, 1, 1});
}

Fill svm_fill(const ClQueue& queue, void* target, const void* pattern, size_t pattern_size, size_t size) {
  return checked_fill({checked_address(queue, target, size), {size, 1, 1}}, pattern, pattern_size);
}

extern "C" {

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return returning(handle, nullptr, [&] {
    Context& context = checked(handle);
    require(context.most(&DeviceLimits::shared_virtual_memory), CL_INVALID_OPERATION,
            "no device has shared virtual memory");
    const cl_svm_mem_flags grain = flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    require((flags ^ grain) <= CL_MEM_READ_ONLY && std::popcount(flags ^ grain) <= 1 && grain != CL_MEM_SVM_ATOMICS,
            CL_INVALID_VALUE, flags, " is not a valid set of flags for shared memory");
    require(!grain || context.most(&DeviceLimits::system_memory), CL_INVALID_VALUE,
            "only the CPU device has fine-grained shared memory");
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
    queue.enqueue(CL_COMMAND_SVM_MEMCPY, svm_copy(queue, target, source, size), {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue handle, void* target, const void* pattern, size_t pattern_size, size_t size,
                           cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    queue.enqueue(CL_COMMAND_SVM_MEMFILL, svm_fill(queue, target, pattern, pattern_size, size),
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueSVMMap(cl_command_queue handle, cl_bool blocking, cl_map_flags flags, void* address, size_t size,
                       cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    checked_map_flags(flags);
    require(size > 0, CL_INVALID_VALUE, "the size is 0");
    const Ref<Memory> memory = checked_shared(queue, address, size).memory;
    queue.enqueue(CL_COMMAND_SVM_MAP, memory ? show_to_host(memory, 0, memory->size()) : Command(),
                  {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue handle, void* address, cl_uint wait_count, const cl_event* waits,
                         cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked_svm_queue(handle);
    const Place place = checked_shared(queue, address, 0);
    queue.enqueue(
        CL_COMMAND_SVM_UNMAP,
        place.memory ? take_from_host(place.memory, place.offset, place.memory->size() - place.offset) : Command(),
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
    std::erase_if(objects, [](const Ref<Memory>& memory) { return !memory; });
    queue.enqueue(CL_COMMAND_SVM_MIGRATE_MEM, checked_migration(std::move(objects), flags), {wait_count, waits, event});
  });
}

}  // extern "C"
}  // namespace cruller::api
