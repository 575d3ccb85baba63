#include "runtime/built_in.h"

#include "common/packing.h"

namespace cruller {

/// Laid out by cmake/BuiltIns.cmake, with the best target of a family first. An entry with no name ends the table.
struct BuiltInEntry {
  const char* program;
  const char* target;
  const char* begin;
  const char* end;
};
extern "C" const BuiltInEntry cruller_built_in_table[];

std::string_view find_built_in(std::string_view program, const Device& device) {
  for (const BuiltInEntry* entry = cruller_built_in_table; entry->program; ++entry) {
    if (entry->program == program && device.runs_target(entry->target)) return {entry->begin, entry->end};
  }
  return {};
}

std::shared_ptr<const ProgramBinary> read_built_in(std::string_view packed) {
  return std::make_shared<const ProgramBinary>(read_program_binary(unpack(packed, "a built-in program")));
}

}  // namespace cruller
