// Values as expressions in a group's id. A comparison of two numbers is decided as it would be in one sample group, and
// the groups in which it goes the same way are noted.
#pragma once

#include <llvm/IR/Instructions.h>

#include <array>
#include <map>
#include <optional>
#include <unordered_set>

namespace cruller::jit {

using GroupSteps = std::array<int64_t, 3>;

/// `constant`, plus each of the group's ids times its step.
struct Affine {
  int64_t constant = 0;
  GroupSteps steps{};

  bool is_constant() const { return steps == GroupSteps{}; }
  /// It wraps at 64 bits.
  Affine plus(const Affine& other, int64_t factor = 1) const;
  bool operator==(const Affine&) const = default;
};

struct Term;
using TermRef = const Term*;

/// Equal terms are one object.
struct Term {
  enum Kind : uint8_t {
    number,     ///< `affine`, wrapped to the type.
    pointer,    ///< `source` plus `affine`.
    value,      ///< `source`: a constant, or a parameter.
    operation,  ///< What the instruction `source` gives for `operands`.
    load,       ///< From `operands[0]`, in memory that the kernel does not write.
    slice,      ///< Some of the bytes of `operands[0]`, from `affine.constant`.
    unknown,
  };

  Kind kind;
  llvm::Type* type;
  llvm::Value* source = nullptr;
  Affine affine{};
  llvm::SmallVector<TermRef, 3> operands{};

  bool operator==(const Term&) const = default;
};

/// The least and the most that the group's ids, each times a step, may add up to.
using Bounds = std::map<GroupSteps, std::pair<int64_t, int64_t>>;

class Terms {
 public:
  explicit Terms(const GroupSteps& sample) : sample_(sample) {}

  TermRef make(Term term);
  TermRef number(llvm::Type* type, const Affine& affine) { return make({Term::number, type, nullptr, affine}); }
  /// For an instruction that touches no memory. `operands` are all of its own, a callee included.
  TermRef apply(llvm::Instruction& instruction, llvm::ArrayRef<TermRef> operands);

  /// The groups for which every term that was made is right.
  const Bounds& bounds() const { return bounds_; }

 private:
  struct Hash {
    size_t operator()(const Term& term) const;
  };

  int64_t in_sample(const Affine& affine) const;
  void bound(const Affine& affine, int64_t least, int64_t most);
  std::optional<Affine> unwrapped(TermRef number, bool is_signed);
  std::optional<bool> decide(llvm::CmpInst::Predicate predicate, TermRef a, TermRef b);
  TermRef add_up(llvm::Instruction& instruction, llvm::ArrayRef<TermRef> operands);
  TermRef divide(llvm::Instruction& instruction, TermRef dividend, int64_t constant);
  TermRef compute(llvm::Instruction& instruction, llvm::ArrayRef<TermRef> operands);
  llvm::Instruction* first_like(llvm::Instruction& instruction);

  GroupSteps sample_;
  Bounds bounds_;
  std::unordered_set<Term, Hash> terms_;
  llvm::DenseMap<llvm::Instruction*, llvm::Instruction*> first_likes_;
  std::vector<llvm::Instruction*> kinds_of_operation_;
};

}  // namespace cruller::jit
