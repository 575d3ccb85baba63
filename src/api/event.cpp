#include "api/cl_queue.h"

namespace cruller::api {

Answer ClEvent::query(cl_event_info name) const {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return cl_command_queue{static_cast<ClQueue*>(queue())};
    case CL_EVENT_CONTEXT: return cl_context{&context()};
    case CL_EVENT_COMMAND_TYPE: return type();
    // Commands need no flush to start, and hosts that flush expect to see them submitted.
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return std::min(status(), CL_SUBMITTED);
    case CL_EVENT_REFERENCE_COUNT: return host_references();
    default: unknown_query(name);
  }
}

Answer ClEvent::query_time(cl_profiling_info name) const {
  require(profiled(), CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
  require(status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return times().queued;
    case CL_PROFILING_COMMAND_SUBMIT: return times().submitted;
    case CL_PROFILING_COMMAND_START: return times().started;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return times().ended;
    default: unknown_query(name);
  }
}

extern "C" {

cl_event clCreateUserEvent(cl_context context, cl_int* code) {
  return returning(context, code, [&] { return make_ref<ClEvent>(checked(context)); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return guarded(handle, [&] {
    const Ref<ClEvent> event = &checked(handle);
    require(event->type() == CL_COMMAND_USER, CL_INVALID_EVENT, "not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or an error");
    require(event->set_status(status), CL_INVALID_OPERATION, "the status has been set already");
  });
}

cl_int clRetainEvent(cl_event event) { return retain(event); }
cl_int clReleaseEvent(cl_event event) { return release(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return guarded(count > 0 && handles ? handles[0] : nullptr, [&] {
    require(count > 0 && handles, CL_INVALID_VALUE, "there are no events to wait for");
    const Context& context = checked(handles[0]).context();
    std::vector<Ref<ClEvent>> events;  // A callback may release the host's references meanwhile.
    for (cl_event handle : std::span(handles, count)) events.emplace_back(&checked_in(context, handle));
    cl_int worst = CL_COMPLETE;
    for (const Ref<ClEvent>& event : events) worst = std::min(worst, event->wait());
    require(worst == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event ended with error ", worst);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, void (*callback)(cl_event, cl_int, void*), void* user_data) {
  return guarded(handle, [&] {
    const Ref<ClEvent> event = &checked(handle);
    require(callback, CL_INVALID_VALUE, "the callback is null");
    require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE, "there is no callback for status ",
            status);
    event->on_status(status, [=](cl_int reached) { callback(handle, reached, user_data); });
  });
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void* out, size_t* size) {
  return guarded(event, [&] { checked(event).query(name).deliver(room, out, size); });
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* out, size_t* size) {
  return guarded(event, [&] { checked(event).query_time(name).deliver(room, out, size); });
}

}  // extern "C"
}  // namespace cruller::api
