// Which commands exist, and how long each is.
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

}  // namespace cruller::sim
