#include "sim/i915/command_parser.h"

#include <algorithm>

#include "sim/commands/streamer.h"

namespace cruller::sim {
namespace {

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
