#include "api/launch.h"

#include "api/built_in.h"
#include "api/cl_queue.h"
#include "runtime/shared_access.h"

namespace cruller::api {
namespace {

void check_group(const Device& device, const KernelInfo& kernel, const Range& range) {
  const size_t most = device.max_group_size(kernel);
  for (int axis = 0; axis < 3; ++axis) {
    const size_t size = range.group[axis];
    const size_t required = kernel.required_group_size[axis];
    require(size > 0, CL_INVALID_WORK_GROUP_SIZE, "the group's size is 0");
    require(size <= device.limits().max_group_extent[axis], CL_INVALID_WORK_ITEM_SIZE, "a group's side may be up to ",
            device.limits().max_group_extent[axis], ", not ", size);
    require(required == 0 || size == required, CL_INVALID_WORK_GROUP_SIZE, "kernel ", kernel.name,
            " requires a group size of ", required, " in dimension ", axis, ", not ", size);
    require(!kernel.needs_uniform_groups || range.global[axis] % size == 0, CL_INVALID_WORK_GROUP_SIZE,
            "a group size of ", size, " does not divide the global size of ", range.global[axis]);
  }
  require(volume(range.group) <= most, CL_INVALID_WORK_GROUP_SIZE, "kernel ", kernel.name, " takes groups of up to ",
          most, " work-items, not ", volume(range.group));
}

Range checked_sizes(const GivenRange& given) {
  require(given.dimensions >= 1 && given.dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "there must be 1 to 3 dimensions, not ", given.dimensions);
  Range range{given.dimensions};
  for (cl_uint axis = 0; axis < given.dimensions; ++axis) {
    range.global[axis] = given.global ? given.global[axis] : 0;
    if (given.offset) range.offset[axis] = given.offset[axis];
    if (given.group) range.group[axis] = given.group[axis];
    require(range.global[axis] <= largest_global_id, CL_INVALID_GLOBAL_WORK_SIZE, "a global size may be up to ",
            largest_global_id);
    require(range.offset[axis] <= largest_global_id - range.global[axis], CL_INVALID_GLOBAL_OFFSET,
            "an offset and a global size may add up to ", largest_global_id);
  }
  require(volume(range.global) < SIZE_MAX, CL_INVALID_GLOBAL_WORK_SIZE, "there are too many work-items to count");
  return range;
}

Range checked_range(const Device& device, const Kernel& owner, const Launch& launch, const GivenRange& given) {
  const KernelInfo& kernel = launch.kernel();
  Range range = checked_sizes(given);
  if (owner.is_built_in()) {
    require(given.dimensions == 2, CL_INVALID_WORK_DIMENSION, "motion estimation takes a range of two dimensions");
    require(!given.group, CL_INVALID_WORK_GROUP_SIZE, "motion estimation chooses its own groups");
    return motion_range(launch, range);
  }
  if (volume(range.global) == 0) return range;
  if (!given.group && kernel.required_group_size[0] > 0) {
    std::ranges::copy(kernel.required_group_size, range.group.begin());
  } else if (!given.group) {
    range.group = device.choose_group_size(kernel, range.global);
  }
  check_group(device, kernel, range);
  return range;
}

void enqueue_kernel(cl_command_queue queue_handle, cl_kernel kernel_handle, cl_command_type type,
                    const GivenRange& given, const Sync& sync) {
  ClQueue& queue = checked(queue_handle);
  const Kernel& kernel = checked_in(queue.context(), kernel_handle);
  Launch launch = checked_launch(queue.cl_device(), kernel, given);
  if (volume(launch.range.global) == 0) return queue.enqueue(type, {}, sync);
  kernel.specialise(queue.cl_device(), launch);
  queue.enqueue(type, std::move(launch), sync);
}

/// A host function, with a copy of its arguments in which memory objects become pointers.
struct NativeKernel {
  void (*function)(void*);
  std::vector<std::byte> args;
  std::vector<std::pair<size_t, Ref<Memory>>> buffers;

  void operator()() {
    std::deque<SharedAccess> accesses;
    for (const auto& [offset, buffer] : buffers) {
      accesses.emplace_back(*buffer, Use::update);
      const void* address = buffer->on_host(Use::update);
      std::memcpy(args.data() + offset, &address, sizeof address);
    }
    function(args.empty() ? nullptr : args.data());
  }
};

}  // namespace

Launch checked_launch(const ClDevice& device, const Kernel& kernel, const GivenRange& given) {
  Launch launch = kernel.prepare(device);
  launch.range = checked_range(device.device(), kernel, launch, given);
  return launch;
}

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* group, cl_uint wait_count, const cl_event* waits,
                              cl_event* event) {
  return guarded(queue, [&] {
    enqueue_kernel(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, {dimensions, offset, global, group},
                   {wait_count, waits, event});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                     cl_event* event) {
  const size_t one = 1;
  return guarded(queue, [&] {
    enqueue_kernel(queue, kernel, CL_COMMAND_TASK, {1, nullptr, &one, &one}, {wait_count, waits, event});
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue handle, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* group) {
  return guarded(handle, [&] {
    const ClQueue& queue = checked(handle);
    const Launch launch = checked_in(queue.context(), kernel).prepare(queue.cl_device());
    const Range range = checked_range(queue.device(), checked(kernel), launch, {dimensions, offset, global, nullptr});
    require(volume(range.global) > 0, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is 0");
    require(group, CL_INVALID_VALUE, "there is nowhere to put the size");
    std::copy_n(range.group.begin(), dimensions, group);
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue handle, void (*function)(void*), void* args, size_t size, cl_uint count,
                             const cl_mem* memories, const void** places, cl_uint wait_count, const cl_event* waits,
                             cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    require(queue.device().limits().type == CL_DEVICE_TYPE_CPU, CL_INVALID_OPERATION,
            "only the CPU device runs native kernels");
    require(function, CL_INVALID_VALUE, "the function is null");
    const std::span bytes = checked_list(size, static_cast<const std::byte*>(args), "arguments");
    NativeKernel kernel{function, {bytes.begin(), bytes.end()}, {}};
    checked_list(count, memories, "memory objects");
    for (const void* place : checked_list(count, places, "places")) {
      const size_t offset = reinterpret_cast<uintptr_t>(place) - reinterpret_cast<uintptr_t>(args);
      require(saturating_add(offset, sizeof(void*)) <= size, CL_INVALID_VALUE,
              "a memory object's place is outside the arguments");
      kernel.buffers.emplace_back(offset, &checked_buffer(queue.context(), memories[kernel.buffers.size()]));
    }
    queue.enqueue(CL_COMMAND_NATIVE_KERNEL, HostTask(std::move(kernel)), {wait_count, waits, event});
  });
}

}  // extern "C"
}  // namespace cruller::api
