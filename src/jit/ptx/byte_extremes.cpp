#include "jit/ptx/byte_extremes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/error.h"

namespace cruller::jit {

using namespace llvm;

// A halfword's extreme has the extreme of the high bytes, whatever the low ones are. So a word serves as it is for its
// odd bytes, and moved up by one for its even bytes.
void pack_byte_extremes(Function& item) {
  DenseMap<Value*, SmallVector<Value*>> known_halves;
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction);
    auto* type = dyn_cast<FixedVectorType>(instruction.getType());
    if (!extreme || !type || !type->isIntOrIntVectorTy(8) || type->getNumElements() % 4 != 0) continue;
    IRBuilder<> builder(extreme);
    Type* word = builder.getInt32Ty();
    auto* words = FixedVectorType::get(word, type->getNumElements() / 4);
    auto halves_of = [&](Value* bytes) {
      SmallVector<Value*> halves = known_halves.lookup(bytes);
      for (uint64_t i = halves.size() / 2; i < words->getNumElements(); ++i) {
        Value* odd = builder.CreateExtractElement(builder.CreateBitCast(bytes, words), i);
        halves.append({odd, builder.CreateShl(odd, 8)});
      }
      return halves;
    };
    const char* name = ICmpInst::isLT(extreme->getPredicate()) ? "min" : "max";
    InlineAsm* operation =
        InlineAsm::get(FunctionType::get(word, {word, word}, false),
                       concat(name, extreme->isSigned() ? ".s" : ".u", "16x2 $0, $1, $2;"), "=r,r,r", false);
    SmallVector<Value*> halves;
    const SmallVector<Value*> left = halves_of(extreme->getLHS()), right = halves_of(extreme->getRHS());
    for (auto [a, b] : zip(left, right)) {
      CallInst* call = builder.CreateCall(operation, {a, b});
      call->setDoesNotAccessMemory();
      call->setDoesNotThrow();
      call->addFnAttr(Attribute::WillReturn);
      halves.push_back(call);
    }
    Value* whole = PoisonValue::get(words);
    for (uint64_t i = 0; i < words->getNumElements(); ++i) {
      Value* even = builder.CreateLShr(builder.CreateAnd(halves[2 * i + 1], 0xff00ff00), 8);
      whole =
          builder.CreateInsertElement(whole, builder.CreateOr(builder.CreateAnd(halves[2 * i], 0xff00ff00), even), i);
    }
    whole = builder.CreateBitCast(whole, type);
    known_halves[whole] = halves;
    extreme->replaceAllUsesWith(whole);
    extreme->eraseFromParent();
  }
}

}  // namespace cruller::jit
