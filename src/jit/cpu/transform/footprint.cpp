#include "jit/cpu/transform/footprint.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "common/cpu_abi.h"
#include "jit/ir/calls.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool fills_its_bytes(StoreInst& store) {
  Type* element = store.getValueOperand()->getType()->getScalarType();
  return store.isSimple() && (element->isIntegerTy() || element->isFloatingPointTy()) &&
         element->getScalarSizeInBits() % 8 == 0;
}

/// None if the buffer is also read, or its address is put to any other use.
SmallVector<StoreInst*> stores_if_only_written(Argument& buffer) {
  SmallVector<StoreInst*> stores;
  SetVector<Value*> pointers;
  pointers.insert(&buffer);
  for (size_t i = 0; i < pointers.size(); ++i) {
    for (User* user : pointers[i]->users()) {
      if (auto* store = dyn_cast<StoreInst>(user); store && fills_its_bytes(*store)) {
        stores.push_back(store);
      } else if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(user)) {
        pointers.insert(user);
      } else {
        return {};
      }
    }
  }
  return stores;
}

/// Leaves the stores, of ones, and whatever decides where they are made. Nothing may fold a load meanwhile, since the
/// store that it saw may be gone.
void keep_only(const DenseSet<Instruction*>& stores, Function& item) {
  for (Instruction& step : make_early_inc_range(instructions(item))) {
    if (stores.contains(&step)) {
      Type* type = getLoadStoreType(&step);
      Type* bits = IntegerType::get(item.getContext(), type->getScalarSizeInBits());
      step.setOperand(0, Constant::getAllOnesValue(type->getWithNewType(bits)));
    } else if (!step.isTerminator() && step.use_empty()) {
      step.eraseFromParent();
    }
  }
  run_passes(item, {Stock::adce});
}

/// Floats are left out since, with relaxed maths, two copies of one expression may round differently.
bool is_repeatable(Instruction& step) {
  if (isa<StoreInst>(step)) return true;
  return !step.mayReadOrWriteMemory() && !step.getType()->isFPOrFPVectorTy() && !isa<AllocaInst>(step) &&
         (!isa<CallInst>(step) || isa<IntrinsicInst>(step));
}

}  // namespace

void add_footprint_kernel(Job& job) {
  if (job.options.facts.empty() || job.binary.kernels.size() != 1) return;
  KernelInfo info = job.binary.kernels[0];
  Function& item = *job.module.getFunction(info.name);
  if (note(item, Note::has_sub_groups)) return;

  Function& marker = clone_function(item, cpu::footprint_suffix);
  DenseSet<Instruction*> stores;
  for (auto [arg, argument] : zip(info.args, marker.args())) {
    const auto own = arg.kind == ArgKind::global ? stores_if_only_written(argument) : SmallVector<StoreInst*>();
    arg.access = own.empty() ? Access::none : Access::write_only;
    stores.insert(own.begin(), own.end());
  }
  keep_only(stores, marker);
  bool is_sound = !stores.empty() && all_of(instructions(marker), is_repeatable);
  for (auto [arg, argument] : zip(info.args, marker.args())) {
    if (arg.access == Access::write_only || argument.use_empty()) continue;
    arg.access = Access::read_only;
    is_sound &= !argument.getType()->isPointerTy();
  }
  const auto is_used_pointer = [](Argument& own) { return own.getType()->isPointerTy() && !own.use_empty(); };
  if (!is_sound || any_of(drop_begin(marker.args(), info.args.size()), is_used_pointer))
    return marker.eraseFromParent();

  run_passes(marker, {Stock::simplify_cfg, Stock::rotate_and_unroll, Stock::simplify_cfg, Stock::instcombine});
  set_note(marker, Note::kernel, 1);
  info.name = marker.getName();
  info.local_memory_size = 0;
  info.uses_printf = false;
  job.binary.kernels.push_back(std::move(info));
}

}  // namespace cruller::jit
