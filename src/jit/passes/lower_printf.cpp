#include "jit/passes/lower_printf.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

#include "common/error.h"
#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class PrintfLowering {
 public:
  PrintfLowering(Module& module, std::vector<std::string>& strings) : module_(module), strings_(strings) {}

  void lower(CallInst& call) {
    if (call.arg_size() == 0 || !call.getArgOperand(0)->getType()->isPointerTy())
      throw cruller::Error("printf needs a format");
    IRBuilder<> builder(&call);
    StringRef format;
    const bool is_known = getConstantStringInfo(call.getArgOperand(0), format);
    const std::string letters = conversion_letters(format);

    SmallVector<Value*> words = {nullptr, string_number(builder, call.getArgOperand(0))};
    for (unsigned i = 1; i < call.arg_size(); ++i) {
      Value* argument = call.getArgOperand(i);
      Type* type = argument->getType();
      const bool is_string = type->isPointerTy() && (is_known ? i <= letters.size() && letters[i - 1] == 's'
                                                              : type->getPointerAddressSpace() == constant_space);
      add_argument(builder, is_string ? string_place(builder, argument) : argument, words);
    }
    words[0] = builder.getInt32(words.size() * sizeof(uint32_t));

    FunctionCallee reserve =
        module_.getOrInsertFunction("__cruller_printf_reserve", builder.getPtrTy(global_space), builder.getInt32Ty());
    Value* record = builder.CreateCall(reserve, words[0]);
    Value* has_room = builder.CreateIsNotNull(record);
    call.replaceAllUsesWith(builder.CreateSExt(builder.CreateNot(has_room), call.getType()));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(has_room, &call, false));
    for (unsigned i = 0; i < words.size(); ++i)
      builder.CreateStore(words[i], builder.CreateConstGEP1_32(builder.getInt32Ty(), record, i));
    call.eraseFromParent();
  }

 private:
  static std::string conversion_letters(StringRef format) {
    std::string letters;
    for (size_t at = 0; (at = format.find('%', at)) != StringRef::npos; ++at) {
      at = format.find_first_of("%diouxXfFeEgGaAcsp", at + 1);
      if (at == StringRef::npos) break;
      if (format[at] != '%') letters += format[at];
    }
    return letters;
  }

  uint32_t number_of(StringRef text) {
    const auto [entry, is_new] = numbers_.try_emplace(text.str(), strings_.size());
    if (is_new) strings_.push_back(text.str());
    return entry->second;
  }

  /// A format that is chosen at run time is still one of the program's literals.
  Value* string_number(IRBuilder<>& builder, Value* pointer) {
    StringRef text;
    if (getConstantStringInfo(pointer, text)) return builder.getInt32(number_of(text));
    Value* number = builder.getInt32(number_of("(null)"));
    for (GlobalVariable& variable : module_.globals()) {
      if (variable.getType() != pointer->getType() || !getConstantStringInfo(&variable, text)) continue;
      number =
          builder.CreateSelect(builder.CreateICmpEQ(pointer, &variable), builder.getInt32(number_of(text)), number);
    }
    return number;
  }

  /// A string's number, and above it an offset: the argument may point anywhere in any constant that holds characters.
  Value* string_place(IRBuilder<>& builder, Value* pointer) {
    StringRef text;
    if (getConstantStringInfo(pointer, text)) return builder.getInt32(number_of(text));
    Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    Value* place = builder.getInt64(number_of("(null)"));
    for (GlobalVariable& variable : module_.globals()) {
      if (variable.getType() != pointer->getType() || !variable.isConstant() || !variable.hasInitializer() ||
          !holds_characters(variable.getValueType()))
        continue;
      const std::string bytes = bytes_of(*variable.getInitializer());
      Value* offset = builder.CreateSub(address, builder.CreatePtrToInt(&variable, builder.getInt64Ty()));
      place = builder.CreateSelect(builder.CreateICmpULT(offset, builder.getInt64(bytes.size())),
                                   builder.CreateOr(builder.CreateShl(offset, 32), number_of(bytes)), place);
    }
    return place;
  }

  static bool holds_characters(Type* type) {
    return type->isIntegerTy(8) || any_of(type->subtypes(), holds_characters);
  }

  /// A byte that is part of an address, or of no member, is 0.
  std::string bytes_of(Constant& constant) const {
    const DataLayout& layout = module_.getDataLayout();
    std::string bytes(layout.getTypeAllocSize(constant.getType()), '\0');
    for (auto [offset, byte] : enumerate(bytes)) {
      Constant* value =
          ConstantFoldLoadFromConst(&constant, Type::getInt8Ty(module_.getContext()), APInt(64, offset), layout);
      if (auto* number = dyn_cast_or_null<ConstantInt>(value)) byte = static_cast<char>(number->getZExtValue());
    }
    return bytes;
  }

  static void add_argument(IRBuilder<>& builder, Value* value, SmallVectorImpl<Value*>& words) {
    if (auto* promoted = dyn_cast<FPExtInst>(value); promoted && promoted->getSrcTy()->isFloatTy())
      value = promoted->getOperand(0);
    if (value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
    Type* type = value->getType();
    const unsigned bits = type->getScalarSizeInBits();
    if (bits < 8 || bits > 64) throw cruller::Error("printf is given a value that it cannot print");
    const unsigned count = type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
    words.push_back(builder.getInt32(count * bits / 8));
    for (unsigned i = 0; i < count; ++i) {
      Value* element = builder.CreateBitCast(type->isVectorTy() ? builder.CreateExtractElement(value, i) : value,
                                             builder.getIntNTy(bits));
      Value* word = builder.CreateZExtOrTrunc(element, builder.getInt32Ty());
      if (const unsigned shift = i * bits % 32) {
        words.back() = builder.CreateOr(words.back(), builder.CreateShl(word, shift));
      } else {
        words.push_back(word);
      }
      if (bits == 64) words.push_back(builder.CreateTrunc(builder.CreateLShr(element, 32), builder.getInt32Ty()));
    }
  }

  Module& module_;
  std::vector<std::string>& strings_;
  std::map<std::string, uint32_t> numbers_;
};

}  // namespace

void lower_printf(Module& module, ProgramBinary& binary) {
  Function* print = module.getFunction("printf");
  if (!print || !print->isDeclaration()) return;
  SetVector<Function*> printing(&print, &print + 1);
  for (size_t i = 0; i < printing.size(); ++i) {
    for (User* user : printing[i]->users()) {
      if (auto* call = dyn_cast<CallInst>(user)) printing.insert(call->getFunction());
    }
  }
  for (KernelInfo& kernel : binary.kernels) kernel.uses_printf |= printing.contains(module.getFunction(kernel.name));

  PrintfLowering lowering(module, binary.printf_strings);
  for (User* user : make_early_inc_range(print->users())) {
    if (auto* call = dyn_cast<CallInst>(user)) lowering.lower(*call);
  }
}

}  // namespace cruller::jit
