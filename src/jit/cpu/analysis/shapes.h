#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/cpu/analysis/structure.h"

namespace cruller::jit {

/// For each lane, a constant.
using Offsets = llvm::SmallVector<int64_t, 0>;

/// How a value differs between a packet's lanes.
struct Shape {
  enum Kind { unknown, uniform, linear, varying };
  static constexpr unsigned all_bits = 64;

  Kind kind = unknown;
  /// If it is linear, how many of its low bits obey `offsets`. A widened integer may have wrapped between lanes, so
  /// that is not always all. It is at least 32, which settles how far apart two addresses in one buffer are.
  unsigned linear_bits = all_bits;
  Offsets offsets{};  ///< If it is linear, what each lane adds to the first lane's value.

  bool is_exact() const { return linear_bits == all_bits; }
  static Shape strided(unsigned lanes, int64_t stride);
  bool operator==(const Shape&) const = default;
};

/// The shape of every value in a structured function, and what follows for its control flow.
class Shapes {
 public:
  using Seeds = llvm::DenseMap<const llvm::Value*, Shape>;

  /// Parameters that `seeds` does not name are uniform.
  Shapes(llvm::Function& function, unsigned lanes, Seeds seeds = Seeds());

  const Shape& of(const llvm::Value* value) const;
  bool is_uniform(const llvm::Value* value) const { return of(value).kind <= Shape::uniform; }
  bool is_divergent(const llvm::BasicBlock& block) const { return divergent_.contains(&block); }
  const Structure& structure() const { return structure_; }

 private:
  Shape infer(llvm::Instruction& instruction) const;
  Shape infer_linear(llvm::Instruction& instruction) const;

  unsigned lanes_;
  Structure structure_;
  Seeds shapes_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> divergent_;
};

/// `__cruller_lane(<offsets>)` gives each lane its element of a constant vector. It is where a packet's lanes differ.
inline constexpr std::string_view lane_name = "__cruller_lane";
llvm::Value* lane_offset(llvm::IRBuilder<>& builder, llvm::Type* type, const Offsets& offsets);
Offsets offsets_given_by(const llvm::Instruction& lane_call);
llvm::Constant* offsets_constant(llvm::Type* type, llvm::ArrayRef<int64_t> offsets);

/// The name of one overload of a primitive, which `is_call_to` knows by `name`.
std::string overload_name(std::string_view name, llvm::Type* type);

/// Notes that a load gives back a value that had `shape`.
void record_stride(llvm::LoadInst& load, const Shape& shape);

void add_scaled(Offsets& sum, const Offsets& term, int64_t factor, llvm::Type* type);
bool all_zero(const Offsets& offsets);

}  // namespace cruller::jit
