// cl_khr_command_buffer 0.9.4, and cl_khr_command_buffer_mutable_dispatch 0.9.1.
#pragma once

#include "api/cl_queue.h"
#include "api/launch.h"

// What those revisions add to Debian 12's headers.
#ifndef CL_MUTABLE_DISPATCH_ASSERTS_KHR
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR 1
#pragma GCC visibility push(default)
extern "C" {
cl_int clCommandSVMMemcpyKHR(cl_command_buffer_khr, cl_command_queue, void*, const void*, size_t, cl_uint,
                             const cl_sync_point_khr*, cl_sync_point_khr*, cl_mutable_command_khr*);
cl_int clCommandSVMMemFillKHR(cl_command_buffer_khr, cl_command_queue, void*, const void*, size_t, size_t, cl_uint,
                              const cl_sync_point_khr*, cl_sync_point_khr*, cl_mutable_command_khr*);
}
#pragma GCC visibility pop
#endif

namespace cruller::api {

inline constexpr cl_mutable_dispatch_fields_khr all_mutable_fields =
    CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR |
    CL_MUTABLE_DISPATCH_ARGUMENTS_KHR | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

/// A launch in a command buffer, with what an update needs to make it again.
class RecordedLaunch : public _cl_mutable_command_khr {
 public:
  struct State {
    Ref<Kernel> arguments;  ///< A copy of the host's kernel.
    Size3 offset{};
    Size3 global{};
    Size3 group{};  ///< Zeros if the host left it open.
    Launch launch{};
  };

  RecordedLaunch(CommandBuffer& buffer, const cl_properties* properties, Kernel& kernel, const GivenRange& range);

  /// Changes a copy of `state`, so that an update that fails changes nothing.
  void apply(const cl_mutable_dispatch_config_khr& update, State& changed) const;
  Answer query(cl_mutable_command_info_khr name) const;

  CommandBuffer& buffer;
  State state;

 private:
  Properties<cl_properties> properties_;
  Ref<Kernel> kernel_;
  cl_uint dimensions_;
};

/// Its commands are checked when they are recorded, and replay in that order, which every sync point allows.
class CommandBuffer : public Counted, public _cl_command_buffer_khr {
 public:
  CommandBuffer(ClQueue& queue, const cl_properties* properties);

  ClQueue& queue() const { return *queue_; }
  bool asserts_no_more_groups() const { return properties_.get(CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, 0); }

  using Entry = std::variant<Command, std::unique_ptr<RecordedLaunch>>;
  /// Returns the new entry's sync point.
  cl_sync_point_khr record(std::span<const cl_sync_point_khr> waits, const std::function<Entry()>& make);
  void finalize();
  void update(std::span<const cl_mutable_dispatch_config_khr> updates);
  void enqueue(ClQueue& queue, const Sync& sync);
  Answer query(cl_command_buffer_info_khr name) const;

 private:
  bool has_flag(cl_command_buffer_flags_khr flag) const {
    return properties_.get(CL_COMMAND_BUFFER_FLAGS_KHR, 0) & flag;
  }
  bool is_pending() const { return pending_.use_count() > 1; }
  /// Chooses each launch's variant.
  void seal();

  Ref<ClQueue> queue_;
  Properties<cl_properties> properties_;
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::shared_ptr<const Recording> recording_;  ///< Null until it is finalized.
  std::shared_ptr<void> pending_ = std::make_shared<bool>();
  uint64_t sealed_at_ = 0;
};

}  // namespace cruller::api
