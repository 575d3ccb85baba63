#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/passes/dialect.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// What C and OpenCL C both have under one name, and some device has no instruction for.
constexpr std::string_view shared_names[] = {
    "acos",  "acosh", "asin", "asinh", "atan",  "atan2",  "atanh", "cbrt",      "cos",  "cosh",
    "erf",   "erfc",  "exp",  "exp10", "exp2",  "expm1",  "fdim",  "fma",       "fmod", "hypot",
    "ilogb", "ldexp", "log",  "log10", "log1p", "log2",   "logb",  "nextafter", "pow",  "remainder",
    "round", "sin",   "sinh", "tan",   "tanh",  "tgamma", "lgamma"};
constexpr std::pair<std::string_view, std::string_view> other_names[] = {
    {"powi", "pown"},  {"scalbn", "ldexp"}, {"lround", "round"},  {"llround", "round"},
    {"lrint", "rint"}, {"llrint", "rint"},  {"nearbyint", "rint"}};

std::string_view built_in_named(std::string_view name) {
  const auto* other = find_if(other_names, [&](const auto& entry) { return entry.first == name; });
  return other != std::end(other_names) ? other->second : is_contained(shared_names, name) ? name : "";
}

/// The built-in function that does what an instruction does, or nothing.
std::string_view built_in_for(Instruction& instruction) {
  if (instruction.getOpcode() == Instruction::FRem) return "fmod";
  auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration() || call->arg_empty()) return {};
  StringRef name = callee->getName();
  if (name.consume_front("llvm.")) return built_in_named(name.split('.').first);
  return call->getArgOperand(0)->getType()->isFloatTy() && !name.consume_back("f") ? "" : built_in_named(name);
}

char mangled_letter(Type* type) {
  return type->isFloatTy() ? 'f' : type->isDoubleTy() ? 'd' : type->isIntegerTy(32) ? 'i' : '\0';
}

Value* call_built_in(IRBuilder<>& builder, std::string_view name, ArrayRef<Value*> operands, Type* result) {
  if (auto* vector = dyn_cast<FixedVectorType>(result)) {
    Value* whole = PoisonValue::get(vector);
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
      SmallVector<Value*> elements(operands);
      for (Value*& element : elements) {
        if (element->getType()->isVectorTy()) element = builder.CreateExtractElement(element, i);
      }
      whole = builder.CreateInsertElement(whole, call_built_in(builder, name, elements, result->getScalarType()), i);
    }
    return whole;
  }
  std::string symbol = concat("_Z", name.size(), name);
  for (Value* operand : operands) symbol += mangled_letter(operand->getType());
  const auto types = to_vector(map_range(operands, std::mem_fn(&Value::getType)));
  auto* type = FunctionType::get(name == "ilogb" ? result : types[0], types, false);
  Value* value = builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, type), operands);
  return value->getType() == result ? value : builder.CreateFPToSI(value, result);
}

}  // namespace

void lower_c_maths(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      const std::string_view name = built_in_for(instruction);
      if (name.empty()) continue;
      auto* call = dyn_cast<CallInst>(&instruction);
      const SmallVector<Value*> operands(call ? call->args() : instruction.operands());
      Type* real = operands[0]->getType();
      Type* result = instruction.getType();
      if (!real->isFPOrFPVectorTy() || (result != real && !result->isIntegerTy()) ||
          any_of(operands, [](Value* operand) { return !mangled_letter(operand->getType()->getScalarType()); }))
        continue;
      IRBuilder<> builder(&instruction);
      instruction.replaceAllUsesWith(call_built_in(builder, name, operands, result));
      instruction.eraseFromParent();
    }
  }
}

}  // namespace cruller::jit
