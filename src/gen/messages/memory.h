// Messages for buffers, local memory and the thread itself. Where an address, and any data, is a scalar, one lane sends
// for all.
#pragma once

#include <span>
#include <vector>

#include "gen/ir/builder.h"

namespace cruller::gen {

using Operands = std::vector<Operand>;

enum class Space : uint8_t { global, constant, local };

// clang-format off
enum class Atomic : uint8_t { and_ = 1, or_, xor_, mov, inc, dec, add, sub, imax = 10, imin, umax, umin, compare_write };
// clang-format on

/// Dwords at an address that is a multiple of 4.
Operands read_dwords(Builder& builder, Space space, const Operand& address, unsigned count);
void write_dwords(Builder& builder, Space space, const Operand& address, std::span<const Operand> data);
/// 1, 2 or 4 bytes at any address.
Operand read_bytes(Builder& builder, Space space, const Operand& address, unsigned size);
void write_bytes(Builder& builder, Space space, const Operand& address, const Operand& data, unsigned size);
Operand atomic(Builder& builder, Space space, Atomic operation, const Operand& address, const Operands& data,
               bool returns);

/// In global memory. Each operand in `data`, and the result, is two dwords.
Operands wide_atomic(Builder& builder, Atomic operation, const Operand& address, const Operands& data, bool returns);

void fence(Builder& builder, bool flushes_l3 = false);
void barrier(Builder& builder);

/// Between `block`, which is whole registers, and the thread's scratch space.
void read_scratch(Builder& builder, const Operand& block, unsigned offset, unsigned size);
void write_scratch(Builder& builder, const Operand& block, unsigned offset, unsigned size);

Message end_of_thread_message();

}  // namespace cruller::gen
