// How many bits a float can need. One that was made from small integers and constants lies on a coarse grid.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace cruller::jit {

/// The multiples of 2 to the power `step`, up to `largest` on either side of 0. Rounding keeps a value on its grid.
struct FloatGrid {
  int step;
  double largest;

  /// Whether a significand of so many bits holds each point.
  bool fits(int bits) const;
  /// Whether no point but 0 is too small or too large to be a normal float.
  bool is_normal() const;
};

// The grids of exact sums and products.
FloatGrid operator+(const FloatGrid& a, const FloatGrid& b);
FloatGrid operator*(const FloatGrid& a, const FloatGrid& b);

class FloatGrids {
 public:
  explicit FloatGrids(const llvm::DataLayout& layout) : layout_(layout) {}

  /// Of a float, or of all the elements of a vector of them. Any that it gives is normal.
  std::optional<FloatGrid> of(llvm::Value* value) { return find(value, 0); }

 private:
  std::optional<FloatGrid> find(llvm::Value* value, unsigned depth);
  std::optional<FloatGrid> derive(llvm::Instruction& step, unsigned depth);

  const llvm::DataLayout& layout_;
  llvm::DenseMap<llvm::Value*, std::optional<FloatGrid>> known_;
};

}  // namespace cruller::jit
