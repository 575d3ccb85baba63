#pragma once

#include "gen/ir/ir.h"

namespace cruller::gen {

/// <vertical; width, horizontal>, in elements.
struct Region {
  unsigned vertical;
  unsigned width;
  unsigned horizontal;
};

Region source_region(const Operand& source, unsigned lanes);
/// In elements. A scalar's is what the execution type asks for.
unsigned destination_stride(const Instruction& instruction);
unsigned source_count(const Instruction& instruction);

/// The first rule of the manual's that an instruction with placed registers breaks, or null.
const char* broken_rule(const Instruction& instruction, const Generation& generation);

}  // namespace cruller::gen
