#include "jit/ir/stock.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/DominanceFrontier.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/MemoryDependenceAnalysis.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/RegionInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/AggressiveInstCombine/AggressiveInstCombine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/CorrelatedValuePropagation.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/GVN.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/InferAlignment.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopDeletion.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/Reassociate.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Scalar/SimpleLoopUnswitch.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Scalar/Sink.h>
#include <llvm/Transforms/Scalar/StructurizeCFG.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>
#include <llvm/Transforms/Utils/UnifyLoopExits.h>

#include <mutex>

#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Settings that LLVM offers only as command-line options.
void configure_stock_passes() {
  constexpr std::pair<const char*, const char*> settings[] = {
      {"unroll-threshold", "700"},    // Whole 5x5 and 8x8 windows, whose offsets and weights then fold.
      {"unroll-allow-peeling", "0"},  // A peeled iteration doubles the code for little.
      // It takes quadratic time, and finds nothing: our masks start in their own registers.
      {"disable-x86-domain-reassignment", "1"},
  };
  for (const auto& [name, value] : settings) {
    if (cl::Option* option = cl::getRegisteredOptions().lookup(name)) option->addOccurrence(0, name, value);
  }
}

/// PassBuilder would register these too, but it links every pass that LLVM has.
struct StockAnalyses {
  // In the order that lets the proxies be destroyed.
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  ModuleAnalysisManager modules;

  explicit StockAnalyses(TargetMachine* machine) {
    add<AssumptionAnalysis, BasicAA, BlockFrequencyAnalysis, BranchProbabilityAnalysis, DominatorTreeAnalysis,
        LazyValueAnalysis, LoopAnalysis, MemoryDependenceAnalysis, MemorySSAAnalysis, OptimizationRemarkEmitterAnalysis,
        PassInstrumentationAnalysis, PostDominatorTreeAnalysis, ScalarEvolutionAnalysis, ScopedNoAliasAA>(functions);
    add<DominanceFrontierAnalysis, RegionInfoAnalysis>(functions);
    add<PassInstrumentationAnalysis, ShouldRunExtraSimpleLoopUnswitch>(loops);
    add<PassInstrumentationAnalysis, ProfileSummaryAnalysis, GlobalsAA>(modules);
    // No type-based analysis: kernels written for GPUs read memory through pointers of other types.
    functions.registerPass([] {
      AAManager aliases;
      aliases.registerFunctionAnalysis<BasicAA>();
      aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
      return aliases;
    });
    functions.registerPass([] {
      TargetLibraryInfoImpl no_c_library;
      no_c_library.disableAllFunctions();
      return TargetLibraryAnalysis(no_c_library);
    });
    functions.registerPass([&] { return machine ? machine->getTargetIRAnalysis() : TargetIRAnalysis(); });
    functions.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(modules); });
    functions.registerPass([&] { return LoopAnalysisManagerFunctionProxy(loops); });
    loops.registerPass([&] { return FunctionAnalysisManagerLoopProxy(functions); });
  }

  template <class... Analyses, class Manager>
  static void add(Manager& manager) {
    (manager.registerPass([] { return Analyses(); }), ...);
  }
};

void add_stock_pass(FunctionPassManager& manager, Stock pass) {
  switch (pass) {
    case Stock::adce: return manager.addPass(ADCEPass());
    case Stock::aggressive_instcombine: return manager.addPass(AggressiveInstCombinePass());
    case Stock::correlated_values: return manager.addPass(CorrelatedValuePropagationPass());
    case Stock::dse: return manager.addPass(DSEPass());
    case Stock::early_cse: return manager.addPass(EarlyCSEPass());
    case Stock::fix_irreducible: return manager.addPass(FixIrreduciblePass());
    case Stock::gvn: return manager.addPass(GVNPass(GVNOptions().setPRE(false).setLoadPRE(false)));
    case Stock::infer_address_spaces: return manager.addPass(InferAddressSpacesPass(generic_space));
    case Stock::infer_alignment: return manager.addPass(InferAlignmentPass());
    case Stock::instcombine: return manager.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
    case Stock::instsimplify: return manager.addPass(InstSimplifyPass());
    case Stock::lcssa: return manager.addPass(LCSSAPass());
    case Stock::licm: return manager.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), true));
    case Stock::loop_simplify: return manager.addPass(LoopSimplifyPass());
    case Stock::lower_switch: return manager.addPass(LowerSwitchPass());
    case Stock::reassociate: return manager.addPass(ReassociatePass());
    case Stock::rotate_and_unroll: {
      LoopPassManager loops;
      loops.addPass(LoopRotatePass());
      loops.addPass(IndVarSimplifyPass(/*WidenIndVars=*/false));
      loops.addPass(LoopDeletionPass());
      loops.addPass(LoopFullUnrollPass());
      return manager.addPass(createFunctionToLoopPassAdaptor(std::move(loops)));
    }
    case Stock::scalarise: {
      ScalarizerPass scalariser;
      scalariser.setScalarizeVariableInsertExtract(true);
      scalariser.setScalarizeLoadStore(false);
      return manager.addPass(ScalarizerPass(scalariser));
    }
    case Stock::simplify_cfg: return manager.addPass(SimplifyCFGPass());
    case Stock::sink: return manager.addPass(SinkingPass());
    case Stock::sroa: return manager.addPass(SROAPass(SROAOptions::PreserveCFG));
    case Stock::structurise: return manager.addPass(StructurizeCFGPass());
    case Stock::unify_loop_exits: return manager.addPass(UnifyLoopExitsPass());
    case Stock::unroll_as_marked: return manager.addPass(LoopUnrollPass(LoopUnrollOptions(2, /*OnlyWhenForced=*/true)));
    case Stock::unswitch: return manager.addPass(createFunctionToLoopPassAdaptor(SimpleLoopUnswitchPass(), true));
  }
}

}  // namespace

bool has_cycle(const Function& function) {
  SmallPtrSet<const BasicBlock*, 32> seen;
  for (const BasicBlock& block : function) {
    seen.insert(&block);
    if (any_of(successors(&block), [&](const BasicBlock* next) { return seen.contains(next); })) return true;
  }
  return false;
}

void run_passes(Function& function, std::initializer_list<Stock> passes, TargetMachine* machine) {
  static std::once_flag configured;
  std::call_once(configured, configure_stock_passes);
  StockAnalyses analyses(machine);
  FunctionPassManager manager;
  for (Stock pass : passes) add_stock_pass(manager, pass);
  manager.run(function, analyses.functions);
}

void simplify(Function& function) {
  using enum Stock;
  run_passes(function, {sroa, infer_address_spaces, sroa, early_cse, simplify_cfg, instcombine, simplify_cfg});
}

void optimise_loops(Function& function) {
  using enum Stock;
  if (has_cycle(function)) run_passes(function, {licm, rotate_and_unroll, simplify_cfg, sroa, instcombine, licm});
}

void remove_redundancy(Function& function) {
  using enum Stock;
  run_passes(function, {gvn, correlated_values, aggressive_instcombine, instcombine, dse, adce, simplify_cfg});
}

}  // namespace cruller::jit
