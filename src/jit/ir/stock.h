#pragma once

#include <initializer_list>

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace cruller::jit {

/// LLVM's own function passes. They are named here so that one file alone includes the pass managers.
enum class Stock {
  adce,
  aggressive_instcombine,
  correlated_values,
  dse,
  early_cse,
  fix_irreducible,
  gvn,
  infer_address_spaces,
  infer_alignment,
  instcombine,
  instsimplify,
  lcssa,
  licm,
  loop_simplify,
  lower_switch,
  reassociate,
  rotate_and_unroll,  ///< Unrolls only loops with a constant count, and those fully.
  scalarise,          ///< All vector operations but loads and stores.
  simplify_cfg,
  sink,
  sroa,
  structurise,  ///< Needs `unify_loop_exits` first.
  unify_loop_exits,
  unroll_as_marked,  ///< Only loops whose metadata asks for it.
  unswitch,
};

/// `machine`, if there is one, gives the passes their costs.
void run_passes(llvm::Function& function, std::initializer_list<Stock> passes, llvm::TargetMachine* machine = nullptr);

/// True of any function with a loop, and of few others.
bool has_cycle(const llvm::Function& function);

// These three optimise one work-item's code, for any device. They are much shorter than LLVM's -O2, since compile time
// is start-up time, and leave out what makes control flow irreducible.
void simplify(llvm::Function& function);
void optimise_loops(llvm::Function& function);
void remove_redundancy(llvm::Function& function);

}  // namespace cruller::jit
