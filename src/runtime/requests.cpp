#include "runtime/requests.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

#include "common/kernel_requests.h"
#include "common/serial.h"
#include "common/settings.h"
#include "runtime/system.h"

namespace cruller {
namespace {

/// A host's launch and all that descends from it.
class LaunchFamily {
 public:
  LaunchFamily(Device& device, Stream& stream, const Launch& root)
      : device_(device), stream_(stream), root_(root), reachable_(root.reachable) {
    for (const Binding& binding : root.bindings) {
      if (!binding.memory->image()) reachable_.push_back(binding.memory);
    }
  }

  void run() {
    const auto root = std::make_shared<Child>();
    take_requests(root, root_.kernel());
    close(root);
    for (; !ready_.empty(); ready_.pop_front()) {
      const std::shared_ptr<Child> child = ready_.front();
      child->started = now_ns();
      if (child->launch) start(*child->launch);
      child->ended = now_ns();
      if (child->launch) take_requests(child, child->launch->kernel());
      child->launch.reset();
      close(child);
    }
    require(root->unfinished == 0, CL_OUT_OF_RESOURCES, "kernel ", root_.kernel().name,
            " enqueued a block that waits for an event that nothing completes");
  }

 private:
  struct Child {
    std::optional<Launch> launch;  ///< A marker has none.
    std::shared_ptr<Child> parent;
    uint32_t event = 0;
    size_t blockers = 0;
    size_t unfinished = 1;  ///< Itself, and its children.
    uint64_t started = 0, ended = 0;
  };
  struct DeviceEvent {
    bool is_complete = false;
    std::vector<std::shared_ptr<Child>> waiting;
    std::vector<uint64_t> profiles;  ///< Addresses on the device.
    std::array<uint64_t, 2> times{};
  };

  template <class T = uint32_t>
  static T next(Reader& fields) {
    T value{};
    return fields(value), value;
  }
  const std::string& next_string(Reader& fields) const {
    return root_.module->binary().printf_strings.at(next(fields));
  }

  void take_requests(const std::shared_ptr<Child>& asker, const KernelInfo& kernel) {
    const std::string requests = std::exchange(stream_.requests, {});
    for (Reader records(requests, "a kernel's requests"); !records.rest().empty();) {
      Reader fields(records.take(next(records) - sizeof(uint32_t)), "a kernel's request");
      const auto kind = static_cast<Request>(next(fields));
      if (kind == Request::stray) report_stray(fields, kernel);
      const uint32_t event = next(fields);
      if (kind == Request::set_status) {
        const auto status = static_cast<cl_int>(next(fields));
        require(status >= 0, status, "kernel ", kernel.name, " set a user event to error ", status);
        complete(event);
      } else if (kind == Request::profile) {
        events_[event].profiles.push_back(next<uint64_t>(fields));
        if (events_[event].is_complete) complete(event);
      } else {
        add_child(std::make_shared<Child>(Child{{}, asker, event}), fields, kind == Request::enqueue);
      }
    }
  }

  void add_child(const std::shared_ptr<Child>& child, Reader& fields, bool has_block) {
    ++child->parent->unfinished;
    for (uint32_t left = next(fields); left > 0; --left) {
      DeviceEvent& awaited = events_[next(fields)];
      if (!awaited.is_complete) awaited.waiting.push_back(child), ++child->blockers;
    }
    if (has_block) child->launch = read_launch(fields);
    if (child->blockers == 0) ready_.push_back(child);
  }

  Launch read_launch(Reader& fields) const {
    Launch launch = launch_of(next_string(fields));
    const KernelInfo& kernel = launch.kernel();
    Range& range = launch.range;
    range.dimensions = next(fields);
    for (Size3* sizes : {&range.offset, &range.global, &range.group})
      std::ranges::generate(*sizes, [&] { return next(fields); });
    if (volume(range.group) == 0 && volume(range.global) > 0)
      range.group = device_.choose_group_size(kernel, range.global);
    require(range.dimensions >= 1 && range.dimensions <= 3 && volume(range.group) <= device_.max_group_size(kernel),
            CL_INVALID_WORK_GROUP_SIZE, "a block was enqueued with groups of ", volume(range.group), " work-items");
    for (int axis = 0; axis < 3; ++axis) {
      require(range.offset[axis] + range.global[axis] <= largest_global_id, CL_INVALID_GLOBAL_WORK_SIZE,
              "a block was enqueued with a global id above ", largest_global_id);
    }
    for (uint32_t i = 1, count = next(fields); i <= count; ++i) {
      const uint64_t offset = round_up(launch.local_memory_size, host_alignment);
      std::memcpy(&launch.args[kernel.args.at(i).offset], &offset, sizeof offset);
      launch.local_memory_size = offset + next(fields);
    }
    require(launch.local_memory_size <= device_.limits().local_memory_size, CL_OUT_OF_RESOURCES,
            "a block was enqueued with ", launch.local_memory_size, " bytes of local memory");
    give_block(launch, fields.take(next(fields)));
    return launch;
  }

  Launch launch_of(std::string_view name) const {
    const std::vector<KernelInfo>& kernels = root_.module->binary().kernels;
    const auto kernel = std::ranges::find(kernels, name, &KernelInfo::name);
    require(kernel != kernels.end() && is_hidden(name), CL_OUT_OF_RESOURCES, "a kernel's request is damaged");
    return {root_.module,
            static_cast<uint32_t>(kernel - kernels.begin()),
            {},
            std::string(kernel->arg_block_size, '\0'),
            {},
            reachable_,
            kernel->local_memory_size};
  }

  static void give_block(Launch& launch, std::string_view bytes) {
    const auto block = make_ref<Memory>(allocate_host_memory(bytes.size()), bytes.size(), Storage::Traits{});
    std::memcpy(block->host_address(), bytes.data(), bytes.size());
    launch.bindings.push_back({0, Use::read, block});
  }

  void start(const Launch& launch) {
    if (volume(launch.range.global) == 0) return;
    Counters unused{};
    try {
      stream_.launch(launch, unused);
    } catch (...) {
      stream_.finish();  // It may still name the counters.
      throw;
    }
    stream_.finish();
  }

  /// A command is complete when it and its children have ended.
  void close(std::shared_ptr<Child> child) {
    for (; child && --child->unfinished == 0; child = std::exchange(child->parent, nullptr)) {
      if (child->event == 0) continue;
      events_[child->event].times = {child->ended - child->started, now_ns() - child->started};
      complete(child->event);
    }
  }

  void complete(uint32_t number) {
    DeviceEvent& event = events_[number];
    event.is_complete = true;
    if (event.profiles.empty() && keeps_times_) event.profiles = {0};
    for (const uint64_t address : std::exchange(event.profiles, {})) {
      Launch store = launch_of(times_kernel);
      give_block(store, encode(std::array{address, uint64_t{number}, event.times[0], event.times[1]}));
      start(store);
    }
    for (const std::shared_ptr<Child>& child : std::exchange(event.waiting, {})) {
      if (--child->blockers == 0) ready_.push_back(child);
    }
  }

  [[noreturn]] void report_stray(Reader& fields, const KernelInfo& kernel) const {
    const std::string& place = next_string(fields);
    const std::string& object = next_string(fields);
    const bool writes = next(fields);
    const auto [size, offset, object_size] = next<std::array<uint64_t, 3>>(fields);
    const auto [x, y, z] = next<std::array<uint32_t, 3>>(fields);
    const std::string text = concat("kernel ", kernel.name, ", at ", place, ": work-item (", x, ", ", y, ", ", z, ") ",
                                    writes ? "writes " : "reads ", size, size == 1 ? " byte" : " bytes", " at offset ",
                                    static_cast<int64_t>(offset), " of ", object, ", which has ", object_size);
    log_line("check", text);
    fail(CL_OUT_OF_RESOURCES, text);
  }

  Device& device_;
  Stream& stream_;
  const Launch& root_;
  const bool keeps_times_ = std::ranges::count(root_.module->binary().kernels, times_kernel, &KernelInfo::name) > 0;
  std::vector<Ref<Memory>> reachable_;
  std::deque<std::shared_ptr<Child>> ready_;
  std::map<uint32_t, DeviceEvent> events_;
};

}  // namespace

void serve_requests(Device& device, Stream& stream, const Launch& parent) {
  LaunchFamily(device, stream, parent).run();
}

}  // namespace cruller
