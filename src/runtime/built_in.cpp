#include "runtime/built_in.h"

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

}  // namespace cruller
