#include "runtime/spirv.h"

#include <cstring>
#include <map>
#include <set>
#include <vector>

#include "runtime/opencl.h"

namespace cruller {
namespace {

// The SPIR-V specification, sections 2.3 and 3.
constexpr size_t spirv_header_words = 5;
constexpr uint32_t op_type_int = 21;
constexpr uint32_t op_type_float = 22;
constexpr uint32_t op_spec_constant_true = 48;
constexpr uint32_t op_spec_constant_false = 49;
constexpr uint32_t op_spec_constant = 50;
constexpr uint32_t op_decorate = 71;
constexpr uint32_t spec_id_decoration = 1;

}  // namespace

void specialise_spirv(std::string& module, uint32_t id, std::string_view value) {
  std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
  std::memcpy(words.data(), module.data(), words.size() * sizeof(uint32_t));
  std::set<uint32_t> results;
  std::map<uint32_t, size_t> type_sizes;
  bool found = false;
  for (size_t at = spirv_header_words, count = 0; at < words.size(); at += count) {
    uint32_t* instruction = &words[at];
    const uint32_t opcode = instruction[0] & 0xffff;
    count = instruction[0] >> 16;
    if (count == 0 || count > words.size() - at) break;
    if (count < 3) continue;
    if (opcode == op_decorate && count == 4 && instruction[2] == spec_id_decoration && instruction[3] == id)
      results.insert(instruction[1]);
    if (opcode == op_type_int || opcode == op_type_float) type_sizes[instruction[1]] = instruction[2] / 8;
    if (opcode < op_spec_constant_true || opcode > op_spec_constant || !results.contains(instruction[2])) continue;

    const size_t size =
        opcode == op_spec_constant ? std::min(type_sizes[instruction[1]], (count - 3) * sizeof(uint32_t)) : 1;
    require(value.size() == size && size > 0, CL_INVALID_VALUE, "specialization constant ", id, " has ", size,
            " bytes, not ", value.size());
    if (opcode == op_spec_constant) {
      std::memcpy(instruction + 3, value.data(), size);
    } else {
      instruction[0] = count << 16 | (value[0] ? op_spec_constant_true : op_spec_constant_false);
    }
    found = true;
  }
  require(found, CL_INVALID_SPEC_ID, "the program has no specialization constant ", id);
  std::memcpy(module.data(), words.data(), words.size() * sizeof(uint32_t));
}

}  // namespace cruller
