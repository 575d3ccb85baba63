#include "jit/cpu/transform/private_memory.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/error.h"
#include "common/memory_limits.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// A group's size multiplies this, and the device keeps the product within `largest_allocation`.
constexpr uint64_t max_private_size = 1 << 20;

/// The uses of an array that is only ever indexed.
struct ArrayUses {
  SmallVector<Instruction*> accesses;
  SmallVector<MemSetInst*> fills;

  bool collect(Value& pointer) {
    return all_of(pointer.uses(), [&](Use& use) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst>(user)) return collect(*user);
      if (auto* fill = dyn_cast<MemSetInst>(user)) {
        fills.push_back(fill);
        return isa<ConstantInt>(fill->getLength()) && isa<ConstantInt>(fill->getValue());
      }
      accesses.push_back(user);
      return isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex());
    });
  }

  /// The size that every access has and is aligned to, or 0.
  uint64_t element_size(const DataLayout& layout) const {
    if (accesses.empty()) return 0;
    const uint64_t size = layout.getTypeStoreSize(getLoadStoreType(accesses[0]));
    auto is_element = [&](Instruction* access) {
      return layout.getTypeStoreSize(getLoadStoreType(access)) == size && getLoadStoreAlignment(access) >= size;
    };
    auto fills_elements = [&](MemSetInst* fill) {
      const uint64_t length = cast<ConstantInt>(fill->getLength())->getZExtValue();
      return length != 0 && length % size == 0 && fill->getDestAlign().valueOrOne() >= size;
    };
    return isPowerOf2_64(size) && all_of(accesses, is_element) && all_of(fills, fills_elements) ? size : 0;
  }
};

Value* offset_in_variable(IRBuilder<>& builder, Value* pointer) {
  auto* step = dyn_cast<GetElementPtrInst>(pointer);
  if (!step) return builder.getInt64(0);
  return builder.CreateAdd(offset_in_variable(builder, step->getPointerOperand()),
                           emitGEPOffset(&builder, step->getDataLayout(), step));
}

StoreInst* fill_with_loop(MemSetInst& fill, uint64_t element_size) {
  IRBuilder<> builder(&fill);
  const uint64_t count = cast<ConstantInt>(fill.getLength())->getZExtValue() / element_size;
  const auto [body, counter] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), &fill);
  builder.SetInsertPoint(body);
  const unsigned part_size = std::min<uint64_t>(element_size, 8);
  Constant* value = builder.getInt(APInt::getSplat(part_size * 8, cast<ConstantInt>(fill.getValue())->getValue()));
  if (element_size > part_size)
    value = ConstantVector::getSplat(ElementCount::getFixed(element_size / part_size), value);
  StoreInst* store = builder.CreateStore(value, builder.CreateGEP(value->getType(), fill.getRawDest(), counter));
  fill.eraseFromParent();
  return store;
}

}  // namespace

uint64_t reserve_scratch(Function& item, uint64_t size, Align alignment) {
  const uint64_t offset = alignTo(note(item, Note::scratch), alignment);
  if (offset + size > max_private_size)
    throw cruller::Error("a kernel needs over ", max_private_size, " bytes of private memory for each work-item");
  set_note(item, Note::scratch, offset + size);
  return offset;
}

Value* scratch_address(IRBuilder<>& builder, Value* offset, uint64_t size) {
  const Function& item = *builder.GetInsertBlock()->getParent();
  auto wide = [&](Param which) { return builder.CreateZExt(param(item, which), builder.getInt64Ty(), "", true); };
  Value* place = builder.CreatePtrAdd(param(item, Param::scratch), builder.CreateMul(offset, wide(Param::capacity)));
  return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), size), place, wide(Param::index));
}

void move_private_variables(Function& item) {
  const DataLayout& layout = item.getDataLayout();
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : instructions(item)) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  }
  for (AllocaInst* variable : variables) {
    const std::optional<TypeSize> bytes = variable->getAllocationSize(layout);
    if (!bytes) throw cruller::Error("a variable in ", item.getName().str(), " has no fixed size");
    const Align alignment = std::min(variable->getAlign(), Align(group_memory_alignment));
    const uint64_t size = alignTo(*bytes, alignment) + room_to_align(variable->getAlign());
    IRBuilder<> builder(variable);
    Value* place = builder.getInt64(reserve_scratch(item, size, alignment));
    Value* whole = align_further(builder, scratch_address(builder, place, size), variable->getAlign());

    ArrayUses uses;
    if (const uint64_t element_size = uses.collect(*variable) ? uses.element_size(layout) : 0) {
      for (MemSetInst* fill : uses.fills) uses.accesses.push_back(fill_with_loop(*fill, element_size));
      for (Instruction* access : uses.accesses) {
        builder.SetInsertPoint(access);
        Value* offset = builder.CreateAdd(place, offset_in_variable(builder, getLoadStorePointerOperand(access)));
        access->setOperand(isa<StoreInst>(access), scratch_address(builder, offset, element_size));
        if (auto* load = dyn_cast<LoadInst>(access)) load->setAlignment(Align(element_size));
        if (auto* store = dyn_cast<StoreInst>(access)) store->setAlignment(Align(element_size));
      }
    }
    variable->replaceAllUsesWith(whole);
    variable->eraseFromParent();
  }
}

}  // namespace cruller::jit
