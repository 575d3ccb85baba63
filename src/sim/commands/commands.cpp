// Which commands exist, how long each is, and which of them i915 lets a Gen7 batch hold.
#include <algorithm>

#include "sim/commands/streamer.h"

namespace cruller::sim {
namespace {

struct CommandFacts {
  uint16_t opcode;  ///< The header's high word.
  std::string_view name;
  std::array<uint8_t, 3> lengths{};  ///< On Gen7, 8 and 9; 0 where the header may say any.
};

constexpr CommandFacts command_facts[] = {
    {0x0000, "MI_NOOP", {1, 1, 1}},
    {0x0280, "MI_ARB_CHECK", {1, 1, 1}},
    {0x0500, "MI_BATCH_BUFFER_END", {1, 1, 1}},
    {0x0d00, "MI_MATH"},
    {0x1000, "MI_STORE_DATA_IMM"},
    {0x1100, "MI_LOAD_REGISTER_IMM"},
    {0x1200, "MI_STORE_REGISTER_MEM", {3, 4, 4}},
    {0x1480, "MI_LOAD_REGISTER_MEM", {3, 4, 4}},
    {0x1500, "MI_LOAD_REGISTER_REG", {3, 3, 3}},
    {0x1880, "MI_BATCH_BUFFER_START", {2, 3, 3}},
    {0x6101, "STATE_BASE_ADDRESS", {10, 16, 19}},
    {0x6102, "STATE_SIP", {2, 3, 3}},
    {0x6104, "GPGPU_CSR_BASE_ADDRESS"},
    {0x680b, "3DSTATE_VF_STATISTICS", {1, 1, 1}},
    {0x6904, "PIPELINE_SELECT", {1, 1, 1}},
    {0x7000, "MEDIA_VFE_STATE", {8, 9, 9}},
    {0x7001, "MEDIA_CURBE_LOAD", {4, 4, 4}},
    {0x7002, "MEDIA_INTERFACE_DESCRIPTOR_LOAD", {4, 4, 4}},
    {0x7004, "MEDIA_STATE_FLUSH", {2, 2, 2}},
    {0x7105, "GPGPU_WALKER", {11, 15, 15}},
    {0x7a00, "PIPE_CONTROL", {0, 6, 6}},
};

struct RegisterRange {
  uint32_t first;
  uint32_t last;
  unsigned first_version = 70;
};

/// From gen7_render_regs and hsw_render_regs in Linux's i915_cmd_parser.c.
constexpr RegisterRange allowed_registers[] = {
    {0x2290, 0x2294},      // GPGPU_THREADS_DISPATCHED
    {0x2300, 0x235c},      // Pipeline statistics, and the timestamp.
    {0x2400, 0x2440},      // MI_PREDICATE's sources, and 3DPRIMITIVE's parameters.
    {0x2500, 0x2508},      // GPGPU_DISPATCHDIM
    {0x5200, 0x528c},      // Stream output.
    {0xb010, 0xb010},      // L3SQCREG1
    {0xb020, 0xb024},      // L3CNTLREG2 and 3
    {0x2600, 0x267c, 75},  // CS_GPR
    {0xb038, 0xb038, 75},  // SCRATCH1
    {0xe49c, 0xe49c, 75},  // ROW_CHICKEN3
};

void check_register(uint32_t number, const Chip& chip) {
  const bool allowed = std::ranges::any_of(allowed_registers, [&](const RegisterRange& range) {
    return range.first <= number && number <= range.last && chip.version >= range.first_version;
  });
  if (!allowed) throw Fault("i915's command parser does not allow register ", hex(number));
}

}  // namespace

std::pair<std::string_view, unsigned> identify_command(uint32_t header, unsigned version) {
  const bool is_memory_interface = header >> 29 == 0;
  const uint16_t opcode = header >> 16 & (is_memory_interface ? 0xff80 : 0xffff);
  const unsigned stated = bits(header, is_memory_interface ? 5 : 7, 0) + 2;
  if (opcode >> 8 == 0x78 || opcode >> 8 == 0x79) return {"3DSTATE", stated};
  const auto* facts = std::ranges::find(command_facts, opcode, &CommandFacts::opcode);
  if (facts == std::end(command_facts)) throw Fault("unknown command ", hex(header));
  const unsigned length = facts->lengths[version / 10 - 7];
  if (length > 1 && length != stated)
    throw Fault(facts->name, " has ", length, " dwords, but its header says ", stated);
  return {facts->name, length ? length : stated};
}

void parse_gen7_batch(const Chip& chip, std::span<const uint8_t> batch) {
  while (batch.size() >= 4) {
    const auto [name, length] = identify_command(load<uint32_t>(batch.data()), chip.version);
    if (name == "MI_BATCH_BUFFER_END") return;
    if (batch.size() < 4 * length) break;
    const Structure command(name, batch.data(), chip.version);
    bool refused = name == "MI_BATCH_BUFFER_START";
    if (name == "MI_LOAD_REGISTER_IMM") {
      for (unsigned i = 1; i < length; i += 2) check_register(command.dword(i), chip);
    } else if (name == "MI_LOAD_REGISTER_MEM" || name == "MI_STORE_REGISTER_MEM") {
      check_register(command["Register Address"], chip);
      refused = command["Use Global GTT"];
    } else if (name == "PIPE_CONTROL") {
      refused =
          command["LRI Post Sync Operation"] || command["Notify Enable"] ||
          (command["Post Sync Operation"] && (command["Destination Address Type"] || command["Store Data Index"]));
    } else if (name == "MEDIA_VFE_STATE") {
      refused = command["Gateway MMIO Access Control"];
    }
    if (refused) throw Fault("i915's command parser refuses this ", name);
    batch = batch.subspan(4 * length);
  }
  throw Fault("i915's command parser finds no MI_BATCH_BUFFER_END within the batch's length");
}

}  // namespace cruller::sim
