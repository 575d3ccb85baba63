#include "api/cl_queue.h"

#include "runtime/printf.h"

namespace cruller::api {
namespace {

constexpr cl_command_queue_properties host_queue_modes =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

void check_queue_modes(cl_command_queue_properties modes, bool may_be_on_device) {
  const cl_command_queue_properties others = modes & ~host_queue_modes;
  if (others == 0) return;
  const bool on_device =
      (others & ~CL_QUEUE_ON_DEVICE_DEFAULT) == CL_QUEUE_ON_DEVICE && (modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  require(on_device, CL_INVALID_VALUE, modes, " is not a valid set of queue properties");
  require(may_be_on_device, CL_INVALID_QUEUE_PROPERTIES, "there can be no queue on the device here");
}

/// A device has one default queue, which a second request shares.
Ref<ClQueue> make_queue(Context& context, ClDevice& device, const Properties<cl_queue_properties>& list) {
  auto queue = make_ref<ClQueue>(context, device, list.get(CL_QUEUE_PROPERTIES, 0), list);
  if (!(queue->modes() & CL_QUEUE_ON_DEVICE_DEFAULT)) return queue;
  const std::lock_guard lock(context.default_queues_mutex);
  ClQueue*& standing = context.default_queues[&device];
  // One that the host has released may be on its way out.
  return standing && standing->host_references() > 0 ? standing : standing = queue.get();
}

}  // namespace

ClQueue::ClQueue(Context& context, ClDevice& device, cl_command_queue_properties modes,
                 Properties<cl_queue_properties> list)
    : Queue(device.device(), modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, modes & CL_QUEUE_PROFILING_ENABLE),
      _cl_command_queue(&context),
      device_(&device),
      list_(std::move(list)),
      device_modes_(modes & ~host_queue_modes) {
  check_queue_modes(modes, device.has("__opencl_c_device_enqueue"));
  list_.allow_only({CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}, CL_INVALID_VALUE);
  require(!list_.find(CL_QUEUE_SIZE) || (is_on_device() && *list_.find(CL_QUEUE_SIZE) <= printf_buffer_size),
          CL_INVALID_VALUE, "only a queue on the device has a size, of at most ", printf_buffer_size);
}

ClQueue::~ClQueue() {
  if (!is_on_device()) return;
  const std::lock_guard lock(context().default_queues_mutex);
  std::erase_if(context().default_queues, [this](const auto& entry) { return entry.second == this; });
}

cl_command_queue_properties ClQueue::modes() const {
  return device_modes_ | (out_of_order() ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
         (profiling() ? CL_QUEUE_PROFILING_ENABLE : 0);
}

void ClQueue::enqueue(cl_command_type type, Command&& command, const Sync& sync, Order order) {
  require(!is_on_device(), CL_INVALID_COMMAND_QUEUE, "only kernels use a queue on the device");
  std::vector<Event*> waits;
  for (cl_event handle : checked_list(sync.wait_count, sync.waits, "events", CL_INVALID_EVENT_WAIT_LIST)) {
    waits.push_back(&checked_in(context(), handle, CL_INVALID_EVENT_WAIT_LIST));
  }
  const Ref<ClEvent> visible = sync.event ? make_ref<ClEvent>(*this, type, std::move(command)) : nullptr;
  // NOLINTNEXTLINE(bugprone-use-after-move): only one of the two takes it.
  const Ref<Event> event = visible ? Ref<Event>(visible) : make_ref<Event>(*this, type, std::move(command));
  submit(*event, waits, order, sync.blocking);
  if (sync.blocking) {
    const cl_int status = event->wait();
    require(status == CL_COMPLETE, status, "the command, or one that it waited for, failed");
  }
  if (visible) *sync.event = hand_over(visible);
}

Answer ClQueue::query(cl_command_queue_info name) const {
  switch (name) {
    case CL_QUEUE_CONTEXT: return cl_context{&context()};
    case CL_QUEUE_DEVICE: return cl_device_id{device_.get()};
    case CL_QUEUE_REFERENCE_COUNT: return host_references();
    case CL_QUEUE_PROPERTIES: return modes();
    case CL_QUEUE_PROPERTIES_ARRAY: return list_.words();
    case CL_QUEUE_DEVICE_DEFAULT: {
      const std::lock_guard lock(context().default_queues_mutex);
      return cl_command_queue{context().default_queues[device_.get()]};
    }
    case CL_QUEUE_SIZE:
      require(is_on_device(), CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
      return static_cast<cl_uint>(list_.get(CL_QUEUE_SIZE, printf_buffer_size));
    default: unknown_query(name);
  }
}

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties modes,
                                      cl_int* code) {
  return returning(context, code, [&] {
    Context& owner = checked(context);
    check_queue_modes(modes, false);
    return make_ref<ClQueue>(owner, owner.device_or_part(device), modes, Properties<cl_queue_properties>());
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* code) {
  return returning(context, code, [&] {
    Context& owner = checked(context);
    return make_queue(owner, owner.device_or_part(device), Properties(properties, CL_INVALID_VALUE));
  });
}

cl_command_queue clCreateCommandQueueWithPropertiesKHR(cl_context context, cl_device_id device,
                                                       const cl_queue_properties_khr* properties, cl_int* code) {
  return clCreateCommandQueueWithProperties(context, device, properties, code);
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retain(queue); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return release(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room, void* out, size_t* size) {
  return guarded(queue, [&] { checked(queue).query(name).deliver(room, out, size); });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties change, cl_bool enable,
                                 cl_command_queue_properties* before) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    check_queue_modes(change, false);
    if (before) *before = queue.modes();
    const cl_command_queue_properties modes = enable ? queue.modes() | change : queue.modes() & ~change;
    queue.set_modes(modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, modes & CL_QUEUE_PROFILING_ENABLE);
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context handle, cl_device_id device_handle, cl_command_queue queue_handle) {
  return guarded(handle, [&] {
    Context& context = checked(handle);
    ClDevice& device = context.device_or_part(device_handle);
    require(device.has("__opencl_c_device_enqueue"), CL_INVALID_OPERATION, "the device has no queues of its own");
    ClQueue& queue = checked(queue_handle);
    require(queue.is_on_device() && &queue.context() == &context && &queue.cl_device() == &device,
            CL_INVALID_COMMAND_QUEUE, "not a queue on that device, in that context");
    const std::lock_guard lock(context.default_queues_mutex);
    context.default_queues[&device] = &queue;
  });
}

cl_int clFlush(cl_command_queue queue) {
  return guarded(queue, [&] { checked(queue).flush(); });
}

cl_int clFinish(cl_command_queue queue) {
  return guarded(queue, [&] {
    const cl_int fault = Ref<ClQueue>(&checked(queue))->finish();
    require(fault == CL_SUCCESS, fault, "a command of the queue failed");
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    checked(queue).enqueue(CL_COMMAND_MARKER, {}, {wait_count, waits, event}, {.after_all = wait_count == 0});
  });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                                    cl_event* event) {
  return guarded(queue, [&] {
    checked(queue).enqueue(CL_COMMAND_BARRIER, {}, {wait_count, waits, event},
                           {.after_all = wait_count == 0, .before_all = true});
  });
}

cl_int clEnqueueMarker(cl_command_queue handle, cl_event* event) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    require(event, CL_INVALID_VALUE, "there is nowhere to put the event");
    queue.enqueue(CL_COMMAND_MARKER, {}, {.event = event}, {.after_all = true});
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) { return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr); }

cl_int clEnqueueWaitForEvents(cl_command_queue handle, cl_uint wait_count, const cl_event* waits) {
  return guarded(handle, [&] {
    ClQueue& queue = checked(handle);
    require(wait_count > 0 && waits, CL_INVALID_VALUE, "there are no events to wait for");
    for (cl_event event : std::span(waits, wait_count)) checked(event);
    queue.enqueue(CL_COMMAND_BARRIER, {}, {wait_count, waits}, {.before_all = true});
  });
}

}  // extern "C"
}  // namespace cruller::api
