#pragma once

#include "api/context.h"
#include "runtime/queue.h"

namespace cruller::api {

/// The last three arguments of every clEnqueue call, and whether it blocks.
struct Sync {
  cl_uint wait_count = 0;
  const cl_event* waits = nullptr;
  cl_event* event = nullptr;
  cl_bool blocking = CL_FALSE;
};

class ClQueue : public Queue, public _cl_command_queue {
 public:
  ClQueue(Context& context, ClDevice& device, cl_command_queue_properties modes, Properties<cl_queue_properties> list);
  ~ClQueue() override;

  /// Such a queue is only a token: the blocks that kernels enqueue run on the stream of their host's launch.
  bool is_on_device() const { return device_modes_ != 0; }
  ClDevice& cl_device() const { return *device_; }
  cl_command_queue_properties modes() const;
  void enqueue(cl_command_type type, Command&& command, const Sync& sync, Order order = {});
  Answer query(cl_command_queue_info name) const;

 private:
  void report(const std::string& reason) const override { context().report(reason); }

  Ref<ClDevice> device_;
  Properties<cl_queue_properties> list_;
  cl_command_queue_properties device_modes_;
};

/// An event that the host has asked for. The others are plain Events, and cost less.
class ClEvent : public Event, public _cl_event {
 public:
  ClEvent(ClQueue& queue, cl_command_type type, Command&& command)
      : Event(queue, type, std::move(command)), _cl_event(&queue.context()) {}
  explicit ClEvent(Context& context, cl_command_type type = CL_COMMAND_USER) : Event(type), _cl_event(&context) {}

  Answer query(cl_event_info name) const;
  Answer query_time(cl_profiling_info name) const;
};

}  // namespace cruller::api
