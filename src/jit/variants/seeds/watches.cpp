#include "jit/variants/seeds/watches.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "common/facts.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/names.h"
#include "jit/ir/stock.h"
#include "jit/passes/describe_kernels.h"
#include "jit/variants/seeds/influence.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// What a function does, with all that it calls.
enum Habit : unsigned {
  has_loop = 1,
  asks_about_group = 2,
  uses_sub_groups = 4,
  shares_memory = 8,       ///< It takes turns at memory with other work-items, so `noalias` would not be true of it.
  adds_across_group = 16,  ///< Floats, in an order that follows the width of the code.
  approximates = 32,       ///< A GPU rounds it otherwise than LLVM does when it knows the operands.
  shaped_by_width = 64,    ///< The next two bits are for the other dimensions of the global size.
};

bool has_any(StringRef name, std::initializer_list<StringRef> parts) {
  return any_of(parts, [&](StringRef part) { return name.contains(part); });
}

bool is_exact_built_in(StringRef name) {
  constexpr StringRef names[] = {"fma",  "mad",  "fabs",  "fmin",  "fmax",   "min",  "max",      "clamp", "floor",
                                 "ceil", "rint", "round", "trunc", "select", "step", "copysign", "dot",   "mix"};
  return is_contained(names, name) || name.starts_with("llvm.fmuladd") ||
         has_any(name, {"convert_", "vload", "read_image", "shuffle", "broadcast"});
}

bool may_round_either_way(const Instruction& instruction) {
  const auto* operation = dyn_cast<FPMathOperator>(&instruction);
  if (!operation || operation->hasAllowReassoc()) return false;  // With relaxed maths, either will do.
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call)
    return isa<BinaryOperator>(instruction) &&
           (instruction.getOpcode() == Instruction::FDiv || operation->hasAllowContract());
  const Function* callee = call->getCalledFunction();
  return callee && callee->isDeclaration() &&
         (operation->hasAllowContract() || !is_exact_built_in(base_name(callee->getName())));
}

class HabitSurvey {
 public:
  explicit HabitSurvey(const Module& module) : shaping_(find_shaping_values(module)) {}

  bool shapes_code(const Value& value) const { return shaping_.contains(&value); }

  unsigned of(const Function& function) {
    if (const auto [known, is_new] = habits_.try_emplace(&function, 0); !is_new) return known->second;
    unsigned habits = has_cycle(function) ? has_loop : 0U;
    for (const Instruction& instruction : instructions(function)) {
      if (instruction.isAtomic() || instruction.isVolatile()) habits |= shares_memory;
      if (may_round_either_way(instruction)) habits |= approximates;
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (call && !call->getCalledFunction()) habits |= shares_memory | adds_across_group;  // A block may do anything.
      if (const Function* callee = call ? call->getCalledFunction() : nullptr)
        habits |= callee->isDeclaration() ? of_built_in(*call, base_name(callee->getName())) : of(*callee);
    }
    return habits_[&function] = habits;
  }

 private:
  unsigned of_built_in(const CallInst& call, StringRef name) const {
    unsigned habits = 0;
    if (has_any(name, {"local_id", "local_size", "local_linear_id", "group", "barrier", "get_simd"}))
      habits |= asks_about_group;
    if (has_any(name, {"sub_group", "get_simd"})) habits |= uses_sub_groups;
    if (has_any(name, {"barrier", "fence", "atom", "pipe", "work_group_", "sub_group_"})) habits |= shares_memory;
    if (has_any(name, {"work_group_reduce_add", "work_group_scan"}) && call.getType()->isFPOrFPVectorTy())
      habits |= adds_across_group;
    if (name == "get_global_size" && call.arg_size() == 1 && shapes_code(call)) {
      const auto* dimension = dyn_cast<ConstantInt>(call.getArgOperand(0));
      if (dimension && dimension->getZExtValue() < 3) habits |= shaped_by_width << dimension->getZExtValue();
    }
    return habits;
  }

  const DenseSet<const Value*> shaping_;
  DenseMap<const Function*, unsigned> habits_;
};

/// Clang stores each parameter in a variable, whether it is used or not.
bool is_read(const Argument& argument) {
  return any_of(argument.users(), [](const User* user) {
    const auto* store = dyn_cast<StoreInst>(user);
    const auto* variable = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
    return !variable || !variable->hasOneUse();
  });
}

void watch_launch(const KernelInfo& kernel, unsigned habits, std::vector<Watch>& watches) {
  if ((habits & asks_about_group) && kernel.required_group_size[0] == 0)
    watches.push_back({{Subject::Kind::group}, true});
  for (uint32_t d = 0; d < 3; ++d) {
    if (habits & shaped_by_width << d) watches.push_back({{Subject::Kind::global_size, d}, true});
  }
  const auto buffers = count_if(
      kernel.args, [](const KernelArg& arg) { return arg.kind == ArgKind::global || arg.kind == ArgKind::constant; });
  if (buffers > 1 && !(habits & shares_memory)) watches.push_back({{Subject::Kind::apart}, true});
  if (buffers > 0) watches.push_back({{Subject::Kind::aligned}, false});
}

void watch_argument(const KernelArg& arg, uint32_t index, bool matters, const Target& target,
                    std::vector<Watch>& watches) {
  constexpr uint32_t longest_argument = 128;
  // A GPU's samplers deal with formats, and it flushes denormals where LLVM's arithmetic would not.
  const bool is_cpu = target.family == Family::cpu;
  if (is_cpu && arg.kind == ArgKind::image) watches.push_back({{Subject::Kind::format, index}, true});
  if (is_cpu && arg.kind == ArgKind::sampler) watches.push_back({{Subject::Kind::argument, index}, true});
  if (arg.kind != ArgKind::value || arg.size > longest_argument) return;
  if (!is_cpu && has_any(arg.base_type_name, {"float", "double", "half"})) return;
  for (uint32_t offset = 0; offset < arg.size; offset += piece_size(arg, offset))
    watches.push_back({{Subject::Kind::argument, index, offset}, matters});
}

bool can_have_variants(const KernelInfo& kernel, unsigned habits, const Target& target) {
  if (StringRef(kernel.name).find_first_of(", \t\n\r\v\f\"'\\") != StringRef::npos)
    return false;  // It is part of an option.
  if (habits & adds_across_group) return false;
  // Gen's sub-groups are as wide as the code, which follows from the registers that it needs.
  if (target.family == Family::gen && (habits & uses_sub_groups) && kernel.required_sub_group_size == 0) return false;
  return target.family == Family::cpu || !(habits & approximates);
}

}  // namespace

std::vector<KernelSeed> choose_watches(const Module& module, const Target& target) {
  // A variant is loaded apart from its program, and would have variables of its own.
  const auto is_shared_state = [](const GlobalVariable& variable) {
    return !variable.isConstant() && variable.getAddressSpace() != local_space && !variable.use_empty();
  };
  if (any_of(module.globals(), is_shared_state)) return {};

  HabitSurvey survey(module);
  std::vector<KernelSeed> seeds;
  for (const KernelInfo& kernel : describe_kernels(module)) {
    const Function& function = *module.getFunction(kernel.name);
    const unsigned habits = survey.of(function);
    if (!can_have_variants(kernel, habits, target)) continue;
    KernelSeed seed{kernel.name, (habits & has_loop) != 0, {}};
    watch_launch(kernel, habits, seed.watches);
    for (const Argument& argument : function.args()) {
      const uint32_t index = argument.getArgNo();
      const KernelArg& arg = kernel.args[index];
      // Code for a class of formats needs the formats of all the images.
      if (is_read(argument) || arg.kind == ArgKind::image)
        watch_argument(arg, index, survey.shapes_code(argument), target, seed.watches);
    }
    if (seed.watches.size() > most_watches) seed.watches.resize(most_watches);
    if (any_of(seed.watches, [](const Watch& watch) { return watch.matters; })) seeds.push_back(std::move(seed));
  }
  return seeds;
}

}  // namespace cruller::jit
