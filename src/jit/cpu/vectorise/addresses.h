// What is known of where a packet's lanes point.
#pragma once

#include "jit/cpu/vectorise/packet.h"

namespace cruller::jit {

/// Lane i points to `base` plus `offsets[i]`, of which the least is 0.
struct Pattern {
  llvm::Value* base = nullptr;
  Offsets offsets{};
  uint64_t size = 0;  ///< Of one lane's access.

  Pattern(Packet& packet, llvm::Value* first, const Offsets& from_first, uint64_t size);
  uint64_t span() const { return std::ranges::max(offsets) + size; }
  bool is_contiguous() const { return offsets == Shape::strided(offsets.size(), size).offsets; }
};

std::optional<Pattern> known_pattern(Packet& packet, llvm::Value* pointer, uint64_t size);

/// Lane i points to `root` plus `scale` times `indices[i]`, an i32. That is enough, since the root is in the buffer.
struct Indexed {
  llvm::Value* root = nullptr;
  llvm::Value* indices = nullptr;
  uint64_t scale = 1;

  llvm::Value* address(llvm::IRBuilder<>& builder, llvm::Value* index) const;
  llvm::Value* addresses(llvm::IRBuilder<>& builder) const { return address(builder, indices); }
};

std::optional<Indexed> as_indexed(Packet& packet, llvm::Value* pointer);

/// A pattern that the lanes probably have, and an i1 that says if they do.
struct GuessedPattern {
  Pattern pattern;
  llvm::Value* holds = nullptr;
};
std::optional<GuessedPattern> guess_pattern(Packet& packet, llvm::Value* pointer, uint64_t size,
                                            llvm::function_ref<bool(const Offsets&)> is_useful);

/// If so, and any of the bytes may be read, then none can fault.
llvm::Value* lies_in_one_page(llvm::IRBuilder<>& builder, llvm::Value* start, uint64_t size);

/// Each lane's address as a scalar. An inactive lane is given an active one's.
using AddressUser = llvm::function_ref<void(unsigned lane, llvm::Value* address)>;
void for_each_address(Packet& packet, llvm::Value* pointer, AddressUser use);
void for_each_address(Packet& packet, const Indexed& indexed, AddressUser use);

/// Whether the packet may read, and write back, the pattern's bytes that belong to no active lane.
bool owns_whole_span(Packet& packet, llvm::Value* pointer, const Pattern& pattern);

/// Whether the processor has masked loads and stores for contiguous lanes of `size` bytes.
bool can_mask(Packet& packet, uint64_t size);
/// The mask for one: an i1 for each of the largest integers that those bytes divide into.
llvm::Value* element_mask(Packet& packet, uint64_t size);

/// Whether a load or store must be made for each lane, just as it stands.
bool needs_own_access(Packet& packet, llvm::Instruction& access);

/// Copies the active lanes' bytes between two places, where each has its offset in the pattern.
void copy_active_lanes(Packet& packet, llvm::Value* to, const Offsets& to_offsets, llvm::Value* from,
                       const Offsets& from_offsets, uint64_t size);

}  // namespace cruller::jit
