// The last resort, which serves any instruction: a loop over the active lanes, with operands and results in memory.
#include "common/error.h"
#include "jit/cpu/vectorise/addresses.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// A widened value in memory, where one lane's part can be picked at run time.
class LaneArray {
 public:
  LaneArray(Packet& packet, Type* type)
      : packet_(packet),
        builder_(packet.builder),
        type_(type),
        stored_(type->getScalarSizeInBits() % 8 == 0
                    ? type
                    : type->getWithNewBitWidth(PowerOf2Ceil(type->getScalarSizeInBits() + 7))),
        memory_(packet.temporary(packet.widen(stored_))) {}

  void write_all(Value* vector) {
    packet_.spill(builder_.CreateZExtOrBitCast(vector, memory_->getAllocatedType()), memory_);
  }
  void write_lane(Value* lane, Value* value) {
    builder_.CreateAlignedStore(builder_.CreateZExtOrBitCast(value, stored_), address(lane), Align(1));
  }
  Value* read_lane(Value* lane) {
    return builder_.CreateTruncOrBitCast(builder_.CreateAlignedLoad(stored_, address(lane), Align(1)), type_);
  }
  Value* read_all() {
    Type* all = memory_->getAllocatedType();
    return builder_.CreateTruncOrBitCast(builder_.CreateAlignedLoad(all, memory_, Align(1)),
                                         all->getWithNewType(type_->getScalarType()));
  }

 private:
  Value* address(Value* lane) {
    return builder_.CreateGEP(
        ArrayType::get(type_->isPointerTy() ? type_ : stored_->getScalarType(), element_count(type_)), memory_, lane);
  }

  Packet& packet_;
  IRBuilder<>& builder_;
  Type *type_, *stored_;
  AllocaInst* memory_;
};

class LaneLoop {
 public:
  LaneLoop(Packet& packet, Instruction& instruction)
      : packet_(packet), builder_(packet.builder), instruction_(instruction) {
    for (Value* operand : instruction.operands()) {
      Operand& kept = operands_.emplace_back();
      if (packet.shapes.is_uniform(operand)) continue;
      const bool is_accessed = operand->getType()->isPointerTy() && isa<AtomicRMWInst>(instruction);
      kept.indexed = is_accessed || operand == getLoadStorePointerOperand(&instruction) ? as_indexed(packet, operand)
                                                                                        : std::nullopt;
      if (kept.indexed && kept.indexed->root->getType() != operand->getType()) kept.indexed.reset();
      kept.lanes.emplace(packet, kept.indexed ? builder_.getInt32Ty() : operand->getType());
      kept.lanes->write_all(kept.indexed ? kept.indexed->indices : packet.vector(operand));
    }
    Type* type = instruction.getType();
    if (instruction.use_empty()) return;
    for (Type* field : type->isStructTy() ? type->subtypes() : ArrayRef(type)) results_.emplace_back(packet, field);
  }

  void run() {
    // The bookkeeping of a loop would cost more than an update of memory does.
    const bool unrolls = isa<AtomicRMWInst>(instruction_) && !packet_.may_be_partial;
    auto run_all = [&]() -> Value* {
      // Unrolled further, there are too many loads for the processor to learn that each may hit an earlier store.
      constexpr unsigned step = 4;
      BasicBlock* before = builder_.GetInsertBlock();
      BasicBlock* loop = packet_.new_block();
      builder_.CreateBr(loop);
      builder_.SetInsertPoint(loop);
      PHINode* first = builder_.CreatePHI(builder_.getInt64Ty(), 2);
      for (unsigned lane = 0; lane < step; ++lane) run_one(builder_.CreateAdd(first, builder_.getInt64(lane)));
      Value* next = builder_.CreateAdd(first, builder_.getInt64(step));
      first->addIncoming(builder_.getInt64(0), before);
      first->addIncoming(next, loop);
      BasicBlock* after = packet_.new_block();
      builder_.CreateCondBr(builder_.CreateICmpEQ(next, builder_.getInt64(packet_.lanes)), after, loop);
      builder_.SetInsertPoint(after);
      return nullptr;
    };
    if (!unrolls) {
      run_active();
    } else if (!packet_.mask) {
      run_all();
    } else {
      packet_.choose(packet_.all(packet_.mask), run_all, [&] { return run_active(); });
    }
    if (results_.empty()) return;
    if (!instruction_.getType()->isStructTy()) return packet_.define_vector(&instruction_, results_[0].read_all());
    Value* record = PoisonValue::get(packet_.widen(instruction_.getType()));
    for (auto [i, field] : enumerate(results_)) record = builder_.CreateInsertValue(record, field.read_all(), i);
    packet_.define_vector(&instruction_, record);
  }

 private:
  struct Operand {
    std::optional<LaneArray> lanes;
    std::optional<Indexed> indexed;
  };

  Value* run_active() {
    Value* all_bits = packet_.active_bits();
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* loop = packet_.new_block();
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    PHINode* left = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    run_one(builder_.CreateZExt(builder_.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder_.getTrue()),
                                builder_.getInt64Ty()));
    Value* rest = builder_.CreateAnd(left, builder_.CreateSub(left, builder_.getInt32(1)));
    left->addIncoming(all_bits, before);
    left->addIncoming(rest, loop);
    BasicBlock* after = packet_.new_block();
    builder_.CreateCondBr(builder_.CreateIsNull(rest), after, loop);
    builder_.SetInsertPoint(after);
    return nullptr;
  }

  void run_one(Value* lane) {
    Instruction* copy = instruction_.clone();
    copy->setAAMetadata(AAMDNodes());
    for (auto [use, kept] : zip(copy->operands(), operands_)) {
      Value* value = kept.lanes ? kept.lanes->read_lane(lane) : packet_.first(use);
      use.set(kept.indexed ? kept.indexed->address(builder_, value) : value);
    }
    builder_.Insert(copy);
    for (auto [i, field] : enumerate(results_)) {
      field.write_lane(lane, copy->getType()->isStructTy() ? builder_.CreateExtractValue(copy, i) : copy);
    }
  }

  Packet& packet_;
  IRBuilder<>& builder_;
  Instruction& instruction_;
  SmallVector<Operand> operands_;
  SmallVector<LaneArray, 2> results_;
};

}  // namespace

bool needs_own_access(Packet& packet, Instruction& access) {
  Type* element = getLoadStoreType(&access)->getScalarType();
  if (packet.layout.getTypeSizeInBits(element) != packet.layout.getTypeAllocSizeInBits(element)) return true;
  // No other thread can see local or private memory, so there it matters to none how the access is made.
  const unsigned space = getLoadStoreAddressSpace(&access);
  return (access.isVolatile() || access.isAtomic()) && space != local_space && space != private_space;
}

void run_lane_by_lane(Packet& packet, Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->hasFnAttr(Attribute::Cold)) {
    ++packet.remarks[concat("`", call ? call->getCalledFunction()->getName().str() : instruction.getOpcodeName(),
                            "` that runs lane by lane")];
  }
  LaneLoop(packet, instruction).run();
}

}  // namespace cruller::jit
