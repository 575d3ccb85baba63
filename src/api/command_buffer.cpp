#include "api/command_buffer.h"

#include "runtime/system.h"

namespace cruller::api {
namespace {

/// A variant may have been compiled since the launches were last given theirs.
constexpr uint64_t reseal_ns = 250'000'000;

void check_asserts(cl_properties asserts) {
  require(asserts <= CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR, CL_INVALID_VALUE, asserts,
          " is not a valid set of assertions");
}

void copy_sizes(const size_t* given, cl_uint dimensions, Size3& sizes) {
  if (given) std::copy_n(given, dimensions, sizes.begin());
}

}  // namespace

RecordedLaunch::RecordedLaunch(CommandBuffer& owner, const cl_properties* properties, Kernel& kernel,
                               const GivenRange& range)
    : _cl_mutable_command_khr(&owner.context()),
      buffer(owner),
      state{kernel.clone()},
      properties_(properties, CL_INVALID_VALUE),
      kernel_(&kernel),
      dimensions_(range.dimensions) {
  properties_.allow_only({CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ASSERTS_KHR}, CL_INVALID_VALUE);
  require(properties_.get(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, 0) <= all_mutable_fields, CL_INVALID_VALUE,
          "a field that is to be updatable is unknown");
  const cl_properties asserts = properties_.get(CL_MUTABLE_DISPATCH_ASSERTS_KHR, 0);
  check_asserts(asserts);
  require(range.group || !(asserts || owner.asserts_no_more_groups()), CL_INVALID_VALUE,
          "a launch that will have no more groups needs a group size");
  state.launch = checked_launch(owner.queue().cl_device(), *state.arguments, range);
  copy_sizes(range.offset, dimensions_, state.offset);
  copy_sizes(range.global, dimensions_, state.global);
  copy_sizes(range.group, dimensions_, state.group);
}

void RecordedLaunch::apply(const cl_mutable_dispatch_config_khr& update, State& changed) const {
  const cl_properties fields = properties_.get(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, all_mutable_fields);
  const auto allow = [&](bool wanted, cl_properties field, const char* what) {
    require(!wanted || (fields & field), CL_INVALID_OPERATION, "the launch was recorded with its ", what, " fixed");
  };
  allow(update.global_work_offset, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, "offset");
  allow(update.global_work_size, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, "global size");
  allow(update.local_work_size, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, "group size");
  allow(update.num_args > 0 || update.num_svm_args > 0, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, "arguments");
  allow(update.num_exec_infos > 0, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, "execution information");
  require(update.work_dim == 0 || update.work_dim == dimensions_, CL_INVALID_OPERATION, "the launch has ", dimensions_,
          " dimensions, not ", update.work_dim);

  Kernel& kernel = *(changed.arguments = changed.arguments->clone());
  for (const auto& arg : checked_list(update.num_args, update.arg_list, "arguments"))
    kernel.set_arg(arg.arg_index, arg.arg_size, arg.arg_value);
  for (const auto& arg : checked_list(update.num_svm_args, update.arg_svm_list, "pointers"))
    kernel.set_shared_arg(arg.arg_index, arg.arg_value);
  for (const auto& info : checked_list(update.num_exec_infos, update.exec_info_list, "execution information"))
    kernel.set_exec_info(info.param_name, info.param_value_size, info.param_value);
  copy_sizes(update.global_work_offset, dimensions_, changed.offset);
  copy_sizes(update.global_work_size, dimensions_, changed.global);
  copy_sizes(update.local_work_size, dimensions_, changed.group);
  const bool has_group = update.local_work_size || changed.group[0] > 0;
  changed.launch = checked_launch(
      buffer.queue().cl_device(), kernel,
      {dimensions_, changed.offset.data(), changed.global.data(), has_group ? changed.group.data() : nullptr});
}

Answer RecordedLaunch::query(cl_mutable_command_info_khr name) const {
  switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return cl_command_queue{&buffer.queue()};
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return cl_command_buffer_khr{&buffer};
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: return cl_command_type{CL_COMMAND_NDRANGE_KERNEL};
    case CL_MUTABLE_DISPATCH_PROPERTIES_ARRAY_KHR: return properties_.words();
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return cl_kernel{kernel_.get()};
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return dimensions_;
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return std::span(state.offset).first(dimensions_);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return std::span(state.global).first(dimensions_);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return std::span(state.group).first(dimensions_);
    default: unknown_query(name);
  }
}

CommandBuffer::CommandBuffer(ClQueue& queue, const cl_properties* properties)
    : _cl_command_buffer_khr(&queue.context()), queue_(&queue), properties_(properties, CL_INVALID_VALUE) {
  properties_.allow_only({CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR},
                         CL_INVALID_VALUE);
  require(!has_flag(~cl_bitfield{CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR}),
          CL_INVALID_VALUE, "a flag of the command buffer is unknown");
  check_asserts(properties_.get(CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, 0));
}

cl_sync_point_khr CommandBuffer::record(std::span<const cl_sync_point_khr> waits, const std::function<Entry()>& make) {
  const std::lock_guard lock(mutex_);
  require(!recording_, CL_INVALID_OPERATION, "the command buffer has been finalized");
  for (const cl_sync_point_khr point : waits) {
    require(point > 0 && point <= entries_.size(), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
            "the command buffer has no sync point ", point);
  }
  entries_.push_back(make());
  return entries_.size();
}

void CommandBuffer::finalize() {
  const std::lock_guard lock(mutex_);
  require(!recording_, CL_INVALID_OPERATION, "the command buffer has been finalized already");
  seal();
}

void CommandBuffer::seal() {
  auto recording = std::make_shared<Recording>();
  recording->state = recording_ ? recording_->state : queue_->device().make_replay_state();
  for (const Entry& entry : entries_) {
    if (const auto* command = std::get_if<Command>(&entry)) {
      recording->commands.push_back(*command);
    } else if (const RecordedLaunch::State& state = std::get<1>(entry)->state; volume(state.launch.range.global) > 0) {
      state.arguments->specialise(queue_->cl_device(),
                                  std::get<Launch>(recording->commands.emplace_back(state.launch)));
    }
  }
  recording_ = std::move(recording);
  sealed_at_ = now_ns();
}

void CommandBuffer::update(std::span<const cl_mutable_dispatch_config_khr> updates) {
  const std::lock_guard lock(mutex_);
  require(recording_ && has_flag(CL_COMMAND_BUFFER_MUTABLE_KHR), CL_INVALID_OPERATION,
          "only a finalized command buffer with CL_COMMAND_BUFFER_MUTABLE_KHR can be updated");
  std::map<RecordedLaunch*, RecordedLaunch::State> changes;
  for (const cl_mutable_dispatch_config_khr& update : updates) {
    require(update.type == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR && !update.next, CL_INVALID_VALUE,
            "an update is of an unknown type");
    RecordedLaunch& launch = checked(update.command);
    require(&launch.buffer == this, CL_INVALID_MUTABLE_COMMAND_KHR, "the command is in another command buffer");
    launch.apply(update, changes.try_emplace(&launch, launch.state).first->second);
  }
  for (auto& [launch, state] : changes) launch->state = std::move(state);
  seal();
}

void CommandBuffer::enqueue(ClQueue& queue, const Sync& sync) {
  require(&queue.context() == &context(), CL_INVALID_CONTEXT, "the queue belongs to another context");
  require(&queue.cl_device() == &queue_->cl_device() && queue.modes() == queue_->modes(),
          CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
          "the queue's device or properties differ from those that the commands were recorded for");
  std::unique_lock lock(mutex_);
  require(recording_ != nullptr, CL_INVALID_OPERATION, "the command buffer has not been finalized");
  require(!is_pending() || has_flag(CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR), CL_INVALID_OPERATION,
          "the command buffer is still in a queue, and lacks CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR");
  if (now_ns() - sealed_at_ > reseal_ns) seal();
  Replay replay{recording_, pending_};
  lock.unlock();
  queue.enqueue(CL_COMMAND_COMMAND_BUFFER_KHR, std::move(replay), sync);
}

Answer CommandBuffer::query(cl_command_buffer_info_khr name) const {
  const std::lock_guard lock(mutex_);
  switch (name) {
    case CL_COMMAND_BUFFER_QUEUES_KHR: return cl_command_queue{queue_.get()};
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return cl_uint{1};
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return host_references();
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return properties_.words();
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return cl_context{&context()};
    case CL_COMMAND_BUFFER_STATE_KHR:
      return cl_uint(!recording_    ? CL_COMMAND_BUFFER_STATE_RECORDING_KHR
                     : is_pending() ? CL_COMMAND_BUFFER_STATE_PENDING_KHR
                                    : CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    default: unknown_query(name);
  }
}

}  // namespace cruller::api
