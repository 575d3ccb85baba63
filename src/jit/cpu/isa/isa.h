#pragma once

#include <llvm/IR/IRBuilder.h>

#include "common/target.h"

namespace llvm {
class TargetMachine;
}

namespace cruller::jit {

/// All that the CPU's back end needs of one instruction set, beyond the facts in its targets. Each has a folder beside
/// this one, and `isa_for` in cpu_backend.cpp lists them.
class Isa {
 public:
  explicit Isa(const Target& target) : target(target), register_bytes(target.vector_bytes) {}
  virtual ~Isa() = default;

  const Target& target;
  const unsigned register_bytes;
  bool has(Feature feature) const { return target.has(feature); }
  unsigned words() const { return register_bytes / 4; }

  virtual llvm::TargetMachine& machine() const = 0;

  // Each of these takes and gives at most one register.
  /// To the nearest, and to even at a tie.
  virtual llvm::Value* round_to_int(llvm::IRBuilder<>& builder, llvm::Value* floats) const = 0;
  /// An i64 for each 8 bytes: the sum of their absolute differences.
  virtual llvm::Value* sum_byte_differences(llvm::IRBuilder<>& builder, llvm::Value* a, llvm::Value* b) const = 0;
  /// Each lane's word, by its number, of two registers. It needs Feature::word_permutations.
  virtual llvm::Value* pick_words(llvm::IRBuilder<>& builder, llvm::Value* low, llvm::Value* high,
                                  llvm::Value* numbers) const = 0;

  /// Whether `look_up_bytes` serves so many lanes, and beats a load for each.
  virtual bool looks_up_bytes(unsigned lanes) const = 0;
  /// Each lane's entry of the 256 bytes at `table`, all of which it may read.
  virtual llvm::Value* look_up_bytes(llvm::IRBuilder<>& builder, llvm::Value* table, llvm::Value* indices) const = 0;

  /// Sets the thread's floating-point mode: rounding to nearest, with denormals flushed or kept.
  virtual void set_float_mode(llvm::IRBuilder<>& builder, bool flushes_denormals) const = 0;
  /// The last change to a function before LLVM's code generator has it.
  virtual void suit_code_generator(llvm::Function& function) const = 0;

  /// Code that jumps to the address in its own last 8 bytes. Its size is a power of two.
  virtual std::string_view jump_stub() const = 0;
  /// `misplaced` is for an instruction that may not lie at that place in a page.
  enum class Relocated { unknown, relative, absolute, misplaced };
  /// Patches `bytes`, which will lie at `place`, to refer to `address`. An absolute one has 64 bits.
  virtual Relocated relocate(uint32_t type, char* bytes, uint64_t place, uint64_t address) const = 0;
  /// Moves a misplaced instruction of `image` to `detour`, a multiple of `detour_size`, with jumps there and back.
  virtual void make_detour(char* /*image*/, uint64_t /*place*/, uint64_t /*detour*/) const {}
  static constexpr uint64_t detour_size = 16;
};

}  // namespace cruller::jit
