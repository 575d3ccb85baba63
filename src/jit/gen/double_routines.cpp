#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr std::pair<Intrinsic::ID, const char*> double_routines[] = {
    {Intrinsic::sqrt, "__cruller_double_sqrt"},      {Intrinsic::floor, "__cruller_double_floor"},
    {Intrinsic::ceil, "__cruller_double_ceil"},      {Intrinsic::trunc, "__cruller_double_trunc"},
    {Intrinsic::rint, "__cruller_double_rint"},      {Intrinsic::nearbyint, "__cruller_double_rint"},
    {Intrinsic::roundeven, "__cruller_double_rint"},
};

const char* double_routine_for(const Instruction& instruction) {
  if (!instruction.getType()->getScalarType()->isDoubleTy()) return nullptr;
  if (instruction.getOpcode() == Instruction::FDiv) return "__cruller_double_divide";
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  for (const auto& [intrinsic, name] : double_routines) {
    if (call && call->getIntrinsicID() == intrinsic) return name;
  }
  return nullptr;
}

Value* call_for_each_element(Instruction& operation, const char* name) {
  IRBuilder<> builder(&operation);
  const SmallVector<Type*> parameters(operation.isBinaryOp() ? 2 : 1, builder.getDoubleTy());
  FunctionCallee routine =
      operation.getModule()->getOrInsertFunction(name, FunctionType::get(builder.getDoubleTy(), parameters, false));
  cast<Function>(routine.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  const auto* vector = dyn_cast<FixedVectorType>(operation.getType());
  Value* result = PoisonValue::get(operation.getType());
  for (unsigned i = 0; i < (vector ? vector->getNumElements() : 1); ++i) {
    SmallVector<Value*> arguments;
    for (unsigned at = 0; at < parameters.size(); ++at)
      arguments.push_back(vector ? builder.CreateExtractElement(operation.getOperand(at), i)
                                 : operation.getOperand(at));
    CallInst* call = builder.CreateCall(routine, arguments);
    call->setCallingConv(CallingConv::SPIR_FUNC);
    result = vector ? builder.CreateInsertElement(result, call, i) : call;
  }
  return result;
}

}  // namespace

bool call_double_routines(Module& module) {
  std::vector<Instruction*> operations;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (double_routine_for(instruction)) operations.push_back(&instruction);
    }
  }
  for (Instruction* operation : operations)
    replace_instruction(*operation, call_for_each_element(*operation, double_routine_for(*operation)));
  return !operations.empty();
}

}  // namespace cruller::jit
