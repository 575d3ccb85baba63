#include "sim/commands/streamer.h"

#include <algorithm>

namespace cruller::sim {
namespace {

constexpr uint64_t batch_command_limit = 1 << 24;

class Streamer {
 public:
  explicit Streamer(const Engine& engine) : engine_(engine), context_(engine.context) {}

  void run(uint64_t address) {
    next_ = address;
    for (uint64_t count = 0; !ended_; ++count) {
      const uint64_t at = next_;
      std::string_view name = "command";
      try {
        if (count == batch_command_limit) throw Fault("the batch does not end");
        std::tie(name, length_) = identify_command(load<uint32_t>(state(at, 4)), engine_.chip.version);
        const Structure command(name, state(at, 4 * length_), engine_.chip.version);
        next_ += 4 * length_;
        command.trace(engine_.tracer);
        keep_to(Erratum::walker_without_flush, engine_.chip,
                previous_ != "GPGPU_WALKER" || name == "MEDIA_STATE_FLUSH");
        previous_ = name;
        engine_.watchdog.yield();
        const auto* handler = std::ranges::find(handlers, name, &Handler::name);
        if (handler != std::end(handlers)) (this->*handler->run)(command);
      } catch (const Fault& fault) {
        throw Fault(name, " at ", hex(at), ": ", fault.what());
      }
    }
  }

 private:
  uint8_t* state(uint64_t address, uint64_t size) const { return engine_.memory.at(address, size, Memory::Use::state); }

  void require_idle() const {
    if (walker_in_flight_)
      throw Fault("a walker may still run: a PIPE_CONTROL with a command streamer stall must come first");
  }

  const BaseAddresses& bases() const {
    if (!context_.bases) throw Fault("no STATE_BASE_ADDRESS came before");
    return *context_.bases;
  }

  const ContextState::FrontEnd& front_end() const {
    if (!context_.front_end) throw Fault("no MEDIA_VFE_STATE came before");
    return *context_.front_end;
  }

  void batch_start(const Structure& command) {
    if (command["Second Level Batch Buffer"]) return_address_ = next_;
    next_ = command["Batch Buffer Start Address"];
  }

  void batch_end(const Structure&) {
    ended_ = !return_address_;
    next_ = return_address_.value_or(0);
    return_address_.reset();
  }

  void load_register_immediate(const Structure& command) {
    for (unsigned i = 1; i + 1 < length_; i += 2) write_register(command.dword(i), command.dword(i + 1));
  }

  void write_register(uint32_t number, uint32_t value) {
    constexpr uint32_t CS_CHICKEN1 = 0x2580;
    constexpr uint32_t L3CNTLREG = 0x7034;
    constexpr unsigned least_local_memory_ways = 16;
    const uint32_t mask = number == CS_CHICKEN1 ? value >> 16 : ~0U;
    context_.registers[number] = (context_.registers[number] & ~mask) | (value & mask);
    if (number != L3CNTLREG) return;
    require_idle();
    const unsigned ways = bits(value, 0, 0) * least_local_memory_ways + bits(value, 7, 1) + bits(value, 17, 11) +
                          bits(value, 24, 18) + bits(value, 31, 25);
    if (ways > engine_.chip.l3_ways)
      throw Fault("it shares out ", ways, " ways of an L3 that has ", engine_.chip.l3_ways);
  }

  void load_register_memory(const Structure& command) {
    context_.registers[command["Register Address"]] = load<uint32_t>(state(command["Memory Address"], 4));
  }

  void load_register_register(const Structure& command) {
    context_.registers[command.dword(2)] = context_.registers[command.dword(1)];
  }

  /// Only the low dwords of the general purpose registers, and only logic.
  void math(const Structure& command) {
    enum : uint16_t { source_a = 0x20, source_b, accumulator = 0x31, load = 0x080, and_ = 0x102, or_, store = 0x180 };
    std::map<uint32_t, uint32_t> alu;
    const auto general = [&](uint32_t number) -> uint32_t& { return context_.registers[0x2600 + 8 * number]; };
    for (unsigned i = 1; i < length_; ++i) {
      const uint32_t first = bits(command.dword(i), 19, 10);
      const uint32_t second = bits(command.dword(i), 9, 0);
      switch (bits(command.dword(i), 31, 20)) {
        case load: alu[first] = general(second); break;
        case and_: alu[accumulator] = alu[source_a] & alu[source_b]; break;
        case or_: alu[accumulator] = alu[source_a] | alu[source_b]; break;
        case store: general(first) = alu[second]; break;
        default: throw Fault("the simulator has no ALU instruction ", hex(command.dword(i)));
      }
    }
  }

  void store_register_memory(const Structure& command) {
    constexpr std::array<uint32_t, 2> timestamps = {0x2358, 0x23a8};
    const uint32_t number = command["Register Address"];
    store<uint32_t>(state(command["Memory Address"], 4), std::ranges::count(timestamps, number)
                                                             ? timestamp_after(engine_.counters, engine_.chip)
                                                             : context_.registers[number]);
  }

  void store_data(const Structure& command) {
    for (unsigned i = 3; i < length_; ++i) store(state(command["Address"] + 4 * (i - 3), 4), command.dword(i));
  }

  void check_pipe_control(const Structure& command) {
    const Chip& chip = engine_.chip;
    const bool stalls = command["Command Streamer Stall Enable"];
    const bool writes = command["Post Sync Operation"];
    const bool flushes = writes || command["DC Flush Enable"] || command["Render Target Cache Flush Enable"] ||
                         command["Depth Cache Flush Enable"] || command["Depth Stall Enable"];
    const bool computes = context_.gpgpu_pipeline;
    flushes_without_stall_ = stalls ? 0 : flushes_without_stall_ + flushes;
    keep_to(Erratum::fourth_pipe_control, chip, flushes_without_stall_ < 4);
    keep_to(Erratum::lone_stall, chip,
            !stalls || flushes || command["Stall At Pixel Scoreboard"] || command["Indirect State Pointers Disable"]);
    keep_to(Erratum::state_invalidation_while_busy, chip,
            stalls || !walker_in_flight_ || !command["State Cache Invalidation Enable"]);
    keep_to(Erratum::texture_invalidation_without_stall, chip,
            stalls || !computes || !command["Texture Cache Invalidation Enable"]);
    keep_to(Erratum::flush_without_stall, chip, stalls || !computes || !flushes);
    keep_to(Erratum::post_sync_while_busy, chip, !writes || !walker_in_flight_);
  }

  void pipe_control(const Structure& command) {
    enum : uint8_t { none, immediate };
    check_pipe_control(command);
    Memory& memory = engine_.memory;
    if (command["Command Streamer Stall Enable"]) {
      walker_in_flight_ = false;
      memory.stall();
      if (command["DC Flush Enable"]) memory.flush_data_cache();
      if (command["Render Target Cache Flush Enable"]) memory.flush_render_cache();
    }
    if (command["Texture Cache Invalidation Enable"]) memory.invalidate_sampler_cache();
    const uint64_t operation = command["Post Sync Operation"];
    if (operation == none) return;
    if (operation == immediate && (memory.has_unflushed_writes() || memory.has_writes_in_render_cache())) {
      throw Fault("the post-sync write would be seen before a walker's writes: it needs a ",
                  memory.has_unflushed_writes() ? "DC" : "render target cache", " flush and a stall");
    }
    store(state(command["Address"], 8),
          operation == immediate ? command["Immediate Data"] : timestamp_after(engine_.counters, engine_.chip));
  }

  void pipeline_select(const Structure& command) {
    if (engine_.chip.version >= 90 && (command["Mask Bits"] & 3) != 3) return;
    require_idle();
    context_.gpgpu_pipeline = command["Pipeline Selection"] == 2;
  }

  void state_base_address(const Structure& command) {
    require_idle();
    if (!context_.bases) context_.bases.emplace();
    const auto update = [&](std::string_view name, uint64_t& base) {
      if (command[concat(name, " Base Address Modify Enable")]) base = command[concat(name, " Base Address")];
    };
    update("General State", context_.bases->general);
    update("Surface State", context_.bases->surface);
    update("Dynamic State", context_.bases->dynamic);
    update("Indirect Object", context_.bases->indirect);
    update("Instruction", context_.bases->instruction);
    if (command["General State Buffer Size Modify Enable"])
      context_.bases->general_size = command["General State Buffer Size"];
  }

  void vfe_state(const Structure& command) {
    require_idle();
    if (engine_.chip.version < 80 && !command["GPGPU Mode"]) throw Fault("the simulator has only GPGPU Mode");
    keep_to(Erratum::many_urb_entries, engine_.chip, command["Number of URB Entries"] < 64);
    if (command["CURBE Allocation Size"] > engine_.chip.curbe_registers)
      throw Fault("the CURBE holds at most ", engine_.chip.curbe_registers, " registers");
    context_.front_end = {command["Scratch Space Base Pointer"],
                          static_cast<uint32_t>(command["Per Thread Scratch Space"]),
                          static_cast<uint32_t>(command["Maximum Number of Threads"] + 1),
                          static_cast<uint32_t>(command["CURBE Allocation Size"] * place::register_size)};
  }

  std::vector<uint8_t> dynamic_state(uint64_t offset, uint64_t size) const {
    if (offset % (engine_.chip.version >= 80 ? 64 : 32) != 0 || size % 32 != 0 || size == 0)
      throw Fault("the address or the length is not aligned");
    const uint8_t* bytes = state(bases().dynamic + offset, size);
    return {bytes, bytes + size};
  }

  void curbe_load(const Structure& command) {
    if (command["CURBE Total Data Length"] > front_end().curbe_size)
      throw Fault("the data exceeds MEDIA_VFE_STATE's CURBE Allocation Size");
    context_.curbe = dynamic_state(command["CURBE Data Start Address"], command["CURBE Total Data Length"]);
  }

  void descriptor_load(const Structure& command) {
    context_.interface_descriptors =
        dynamic_state(command["Interface Descriptor Data Start Address"], command["Interface Descriptor Total Length"]);
  }

  void walker(const Structure& command) {
    if (!context_.gpgpu_pipeline) throw Fault("PIPELINE_SELECT has not chosen GPGPU");
    bases();
    front_end();
    walker_in_flight_ = true;
    run_walker(engine_, command);
  }

  struct Handler {
    std::string_view name;
    void (Streamer::*run)(const Structure&);
  };
  /// The other commands that identify_command knows change nothing that is simulated.
  static constexpr Handler handlers[] = {
      {"MI_BATCH_BUFFER_START", &Streamer::batch_start},
      {"MI_BATCH_BUFFER_END", &Streamer::batch_end},
      {"MI_LOAD_REGISTER_IMM", &Streamer::load_register_immediate},
      {"MI_LOAD_REGISTER_MEM", &Streamer::load_register_memory},
      {"MI_LOAD_REGISTER_REG", &Streamer::load_register_register},
      {"MI_MATH", &Streamer::math},
      {"MI_STORE_REGISTER_MEM", &Streamer::store_register_memory},
      {"MI_STORE_DATA_IMM", &Streamer::store_data},
      {"PIPE_CONTROL", &Streamer::pipe_control},
      {"PIPELINE_SELECT", &Streamer::pipeline_select},
      {"STATE_BASE_ADDRESS", &Streamer::state_base_address},
      {"MEDIA_VFE_STATE", &Streamer::vfe_state},
      {"MEDIA_CURBE_LOAD", &Streamer::curbe_load},
      {"MEDIA_INTERFACE_DESCRIPTOR_LOAD", &Streamer::descriptor_load},
      {"GPGPU_WALKER", &Streamer::walker},
  };

  const Engine& engine_;
  ContextState& context_;
  uint64_t next_ = 0;
  unsigned length_ = 0;
  std::optional<uint64_t> return_address_;
  std::string_view previous_;
  unsigned flushes_without_stall_ = 0;
  bool walker_in_flight_ = false;
  bool ended_ = false;
};

}  // namespace

void run_batch(const Engine& engine, uint64_t address) { Streamer(engine).run(address); }

}  // namespace cruller::sim
