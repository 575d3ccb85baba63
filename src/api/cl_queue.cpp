#include "api/cl_queue.h"

namespace cruller::api {
namespace {

constexpr cl_command_queue_properties host_queue_modes =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

void check_queue_modes(cl_command_queue_properties modes) {
  const cl_command_queue_properties others = modes & ~host_queue_modes;
  if (others == 0) return;
  const bool on_device =
      (others & ~CL_QUEUE_ON_DEVICE_DEFAULT) == CL_QUEUE_ON_DEVICE && (modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  require(on_device, CL_INVALID_VALUE, modes, " is not a valid set of queue properties");
  fail(CL_INVALID_QUEUE_PROPERTIES, "queues on the device are not supported");
}

}  // namespace

ClQueue::ClQueue(Context& context, ClDevice& device, cl_command_queue_properties modes,
                 Properties<cl_queue_properties> list)
    : Queue(device.device(), modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, modes & CL_QUEUE_PROFILING_ENABLE),
      _cl_command_queue(&context),
      device_(device),
      list_(std::move(list)) {
  check_queue_modes(modes);
  list_.allow_only({CL_QUEUE_PROPERTIES}, CL_INVALID_VALUE);
}

cl_command_queue_properties ClQueue::modes() const {
  return (out_of_order() ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) | (profiling() ? CL_QUEUE_PROFILING_ENABLE : 0);
}

void ClQueue::enqueue(cl_command_type type, Command&& command, const Sync& sync, Order order) {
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
    case CL_QUEUE_DEVICE: return cl_device_id{&device_};
    case CL_QUEUE_REFERENCE_COUNT: return host_references();
    case CL_QUEUE_PROPERTIES: return modes();
    case CL_QUEUE_PROPERTIES_ARRAY: return list_.words();
    case CL_QUEUE_DEVICE_DEFAULT: return cl_command_queue{};
    case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default: unknown_query(name);
  }
}

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties modes,
                                      cl_int* code) {
  return returning(context, code, [&] {
    Context& owner = checked(context);
    return make_ref<ClQueue>(owner, owner.device(device), modes, Properties<cl_queue_properties>());
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* code) {
  return returning(context, code, [&] {
    Context& owner = checked(context);
    const Properties list(properties, CL_INVALID_VALUE);
    return make_ref<ClQueue>(owner, owner.device(device), list.get(CL_QUEUE_PROPERTIES, 0), list);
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
    check_queue_modes(change);
    if (before) *before = queue.modes();
    const cl_command_queue_properties modes = enable ? queue.modes() | change : queue.modes() & ~change;
    queue.set_modes(modes & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, modes & CL_QUEUE_PROFILING_ENABLE);
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue) {
  return guarded(context, [&] {
    checked(context).device(device);
    fail(CL_INVALID_OPERATION, "queues on the device are not supported");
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
