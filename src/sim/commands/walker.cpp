// GPGPU_WALKER: dispatches the thread groups, one at a time and in any order.
#include <algorithm>
#include <bit>
#include <cstdio>

#include "sim/commands/streamer.h"
#include "sim/eu/forms.h"

namespace cruller::sim {
namespace {

constexpr unsigned descriptor_size = 32;
constexpr uint64_t walker_start_ns = 1000;

uint32_t scratch_size_of(uint32_t code, unsigned version) {
  return version == 70 ? (code + 1) * 1024 : (version == 75 ? 2048 : 1024) << code;
}

uint32_t local_memory_size_of(uint32_t code, unsigned version) {
  if (version >= 90 ? code > 7 : code > 16 || (version == 80 && (code & (code - 1))))
    throw Fault("reserved Shared Local Memory Size");
  return version < 90 ? code * 4096 : code ? 512 << code : 0;
}

class Walker {
 public:
  Walker(const Engine& engine, const Structure& command, const Structure& descriptor)
      : engine_(engine),
        command_(command),
        front_end_(*engine.context.front_end),
        group_{engine.chip, engine.memory, engine.counters, engine.tracer, engine.chance, *engine.context.bases},
        code_(engine.chip, engine.conditions, engine.memory, group_.bases.instruction,
              descriptor["Kernel Start Pointer"]),
        lanes_(8 << command["SIMD Size"]),
        right_mask_(command["Right Execution Mask"]),
        control_(descriptor["Rounding Mode"] << 4 | descriptor["Denorm Mode"] << 7) {
    const unsigned version = engine.chip.version;
    group_.binding_table = descriptor["Binding Table Pointer"];
    group_.sampler_table = descriptor["Sampler State Pointer"];
    group_.has_barrier = descriptor["Barrier Enable"];
    group_.may_flush_sampler = bits(engine.context.registers[0xb118], 27, 27);
    group_.scratch_size = scratch_size_of(front_end_.scratch_code, version);
    group_.local_memory.resize(local_memory_size_of(descriptor["Shared Local Memory Size"], version));
    // Beignet asks for 4 KiB for every kernel, and gives it no room in L3 unless it is used.
    if (version < 80 && !has_room_for_local_memory()) group_.local_memory.clear();
    group_.threads.resize(command["Thread Width Counter Maximum"] + 1);
    group_.posted.resize(group_.threads.size());
    if (!engine.conditions.census_file.empty()) take_census();
    check(descriptor);
    find_payload(descriptor);
  }

  void run() {
    std::array<uint32_t, 3> first{};
    std::array<uint32_t, 3> end{};
    for (unsigned i = 0; i < 3; ++i) {
      constexpr uint32_t dispatch_dimension_registers = 0x2500;
      first[i] = command_[concat("Thread Group ID Starting ", "XYZ"[i])];
      end[i] = command_["Indirect Parameter Enable"] ? engine_.context.registers[dispatch_dimension_registers + 4 * i]
                                                     : command_[concat("Thread Group ID ", "XYZ"[i], " Dimension")];
    }
    // The starting ids say where to resume: later rows start at 0.
    const uint64_t skipped = (uint64_t{first[2]} * end[1] + first[1]) * end[0] + first[0];
    const uint64_t all = uint64_t{end[0]} * end[1] * end[2];
    keep_to(Erratum::empty_walker, engine_.chip, skipped < all);
    if (skipped >= all) return;
    constexpr uint32_t CS_CHICKEN1 = 0x2580;
    constexpr uint32_t command_level_preemption = 4;
    const bool yields = !(engine_.context.registers[CS_CHICKEN1] & command_level_preemption);
    Chance::Order order = engine_.chance.order_of(all - skipped);
    for (uint64_t left = order.count; left > 0; --left) {
      const uint64_t index = skipped + order.next();
      run_group({static_cast<uint32_t>(index % end[0]), static_cast<uint32_t>(index / end[0] % end[1]),
                 static_cast<uint32_t>(index / end[0] / end[1])});
      if (yields) engine_.watchdog.yield();
    }
  }

 private:
  void take_census() const {
    const std::string& path = engine_.conditions.census_file;
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "ae"), std::fclose);
    if (!file) throw Fault("cannot write the census to ", path);
    for (const std::string& form : forms_in(code_.bytes(), engine_.chip, false))
      std::fprintf(file.get(), "%s\n", form.c_str());
  }

  bool has_room_for_local_memory() const {
    return engine_.context.registers[engine_.chip.version >= 80 ? 0x7034 : 0xb020] & 1;
  }

  void check(const Structure& descriptor) const {
    const Chip& chip = engine_.chip;
    const size_t threads = group_.threads.size();
    if (lanes_ > 32) throw Fault("reserved SIMD Size");
    if (command_["Thread Height Counter Maximum"] || command_["Thread Depth Counter Maximum"] ||
        command_["Predicate Enable"]) {
      throw Fault("the simulator has neither predicated walkers nor groups of several rows of threads");
    }
    if (descriptor["Number of Threads in GPGPU Thread Group"] != threads &&
        (group_.has_barrier || chip.version >= 80)) {
      throw Fault("the walker and the interface descriptor disagree on the threads in a group");
    }
    if (threads > chip.eus / chip.subslices * chip.threads_per_eu || threads > front_end_.max_threads) {
      throw Fault("a group of ", threads, " threads does not fit in a subslice");
    }
    if (!group_.local_memory.empty() && !has_room_for_local_memory())
      throw Fault("the kernel has local memory, but the L3 control register does not enable it");
    keep_to(Erratum::no_general_state, chip, group_.local_memory.empty() || group_.bases.general_size != 0);
  }

  void find_payload(const Structure& descriptor) {
    per_thread_size_ = descriptor["Constant URB Entry Read Length"] * place::register_size;
    cross_thread_size_ = descriptor["Cross-Thread Constant Data Read Length"] * place::register_size;
    if (place::register_size + per_thread_size_ + cross_thread_size_ > place::general_end)
      throw Fault("the payload exceeds the registers");
    size_t size = command_["Indirect Data Length"];
    indirect_ = size != 0;
    if (indirect_) {
      payload_ =
          engine_.memory.at(group_.bases.indirect + command_["Indirect Data Start Address"], size, Memory::Use::state);
    } else {
      payload_ = engine_.context.curbe.data();
      size = engine_.context.curbe.size();
    }
    const size_t needed = cross_thread_size_ + per_thread_size_ * group_.threads.size();
    if (size < needed) throw Fault("the threads read ", needed, " bytes of payload, but there are ", size);
  }

  /// The id that picks a thread's scratch space. Haswell's has gaps, as it is fields for the subslice, EU and thread.
  uint32_t next_thread_id() {
    const uint32_t number = next_slot_++ % front_end_.max_threads;
    return engine_.chip.version == 75 ? number / 70 * 128 + number % 70 / 7 * 8 + number % 7 : number;
  }

  void start_thread(unsigned index, const std::array<uint32_t, 3>& id) {
    Thread& thread = group_.threads[index];
    engine_.chance.fill({thread.at(0), place::channel_enables});
    std::fill(thread.at(place::channel_enables), thread.at(place::end), 0);
    thread.ip = thread.waiting = thread.executed = thread.unread = 0;
    thread.ended = false;
    thread.active = low_mask(lanes_) & (index + 1 == group_.threads.size() ? right_mask_ : ~0U);
    const uint32_t slot = next_thread_id();
    const uint32_t scratch = front_end_.scratch_base + slot * group_.scratch_size;
    const uint32_t group_id = group_.id_in_subslice << 24;
    store(thread.at(0), std::array{group_id, id[0], group_id, group_.sampler_table | front_end_.scratch_code,
                                   group_.binding_table, scratch | slot, id[1], id[2]});
    store(thread.at(place::state + 8), std::array{thread.active, thread.active});  // The dispatch and vector masks.
    store(thread.at(place::control), control_);
    if (payload_) {
      uint8_t* to = thread.at(place::register_size);
      std::memcpy(to + (indirect_ ? per_thread_size_ : 0), payload_, cross_thread_size_);
      std::memcpy(to + (indirect_ ? 0 : cross_thread_size_), payload_ + cross_thread_size_ + index * per_thread_size_,
                  per_thread_size_);
    }
    ++engine_.counters.threads;
    engine_.counters.work_items += std::popcount(thread.active);
  }

  void run_group(const std::array<uint32_t, 3>& id) {
    group_.id_in_subslice = (group_.id_in_subslice + 1) % 16;
    group_.threads_at_barrier = 0;
    engine_.chance.fill(group_.local_memory);
    next_slot_ += engine_.chance.below(front_end_.max_threads);
    for (unsigned i = 0; i < group_.threads.size(); ++i) start_thread(i, id);
    try {
      while (!std::ranges::all_of(group_.threads, &Thread::ended)) {
        uint64_t executed = 0;
        Chance::Order order = engine_.chance.order_of(group_.threads.size());
        for (uint64_t left = order.count; left > 0; --left)
          executed += run_thread(group_.threads[order.next()], code_, group_);
        if (executed == 0) throw Fault("threads wait at a barrier that others never reach");
        engine_.watchdog.pass(executed * engine_.conditions.instruction_ns);
      }
    } catch (const Fault& fault) {
      throw Fault("group (", id[0], ", ", id[1], ", ", id[2], "): ", fault.what());
    }
  }

  const Engine& engine_;
  const Structure& command_;
  ContextState::FrontEnd front_end_;
  Group group_;
  Code code_;
  unsigned lanes_;
  uint32_t right_mask_;
  uint32_t control_;
  const uint8_t* payload_ = nullptr;
  bool indirect_ = false;  ///< Indirect data puts the per-thread part first in the registers; the CURBE puts it last.
  size_t per_thread_size_ = 0;
  size_t cross_thread_size_ = 0;
  uint32_t next_slot_ = 0;
};

}  // namespace

void run_walker(const Engine& engine, const Structure& walker) {
  const size_t offset = walker["Interface Descriptor Offset"] * descriptor_size;
  const std::vector<uint8_t>& loaded = engine.context.interface_descriptors;
  if (offset + descriptor_size > loaded.size()) throw Fault("its interface descriptor has not been loaded");
  const Structure descriptor("INTERFACE_DESCRIPTOR_DATA", &loaded[offset], engine.chip.version);
  descriptor.trace(engine.tracer);
  ++engine.counters.walkers;
  engine.memory.start_walker();
  engine.watchdog.pass(walker_start_ns);
  Walker(engine, walker, descriptor).run();
}

}  // namespace cruller::sim
