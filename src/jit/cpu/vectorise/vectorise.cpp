// Control flow. Each block runs, in the order that `Structure` gives, if any lane has arrived at it.
#include "jit/cpu/vectorise/vectorise.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

#include "jit/cpu/primitives/collectives.h"
#include "jit/cpu/primitives/names.h"
#include "jit/cpu/vectorise/packet.h"
#include "jit/ir/calls.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class Lineariser {
 public:
  explicit Lineariser(Packet& packet)
      : packet_(packet), builder_(packet.builder), structure_(packet.shapes.structure()) {}

  void run() {
    Value* mask = nullptr;
    if (packet_.may_be_partial) {
      Value* left = packet_.broadcast(packet_.function.getArg(packet_.function.arg_size() - 1));
      Value* lane = offsets_constant(builder_.getInt32Ty(), Shape::strided(packet_.lanes, 1).offsets);
      mask = builder_.CreateSExt(builder_.CreateICmpSLT(lane, left), packet_.full_mask()->getType());
    }
    emit_with_loop(packet_.region.front(), mask);
    builder_.CreateRetVoid();
  }

 private:
  /// The variables behind a phi. A linear one that is not exact needs both.
  struct PhiSlots {
    AllocaInst* first = nullptr;
    AllocaInst* vector = nullptr;
  };

  Value* load(AllocaInst* slot) { return builder_.CreateAlignedLoad(slot->getAllocatedType(), slot, slot->getAlign()); }
  void store(Value* value, AllocaInst* slot) { builder_.CreateAlignedStore(value, slot, slot->getAlign()); }

  /// A variable for which lanes have arrived somewhere: a mask, or if they all go together, a flag.
  AllocaInst* new_arrivals(bool is_masked) {
    AllocaInst* slot = packet_.temporary(is_masked ? packet_.full_mask()->getType() : builder_.getInt1Ty());
    store(Constant::getNullValue(slot->getAllocatedType()), slot);
    return slot;
  }

  void expect(ArrayRef<BasicBlock*> blocks) {
    for (BasicBlock* block : blocks) {
      if (!structure_[block].always_runs) arrivals_[block] = new_arrivals(structure_[block].is_masked);
      for (PHINode& phi : block->phis()) {
        const Shape& shape = packet_.shapes.of(&phi);
        PhiSlots& slots = phis_[&phi];
        if (shape.kind != Shape::varying) slots.first = packet_.temporary(phi.getType());
        Type* element = phi.getType()->isIntegerTy(1) ? packet_.mask_element() : phi.getType();
        if (shape.kind != Shape::uniform) slots.vector = packet_.temporary(packet_.widen(element));
        for (AllocaInst* slot : {slots.first, slots.vector}) {
          if (slot) store(UndefValue::get(slot->getAllocatedType()), slot);
        }
      }
    }
  }

  void emit_each(ArrayRef<BasicBlock*> blocks, Value* parent_mask) {
    for (BasicBlock* block : blocks) {
      if (structure_[block].always_runs) {
        emit_with_loop(*block, parent_mask);
        continue;
      }
      const bool is_masked = structure_[block].is_masked;
      Value* arrived = load(arrivals_[block]);
      if (is_masked && is_cheaper_than_its_test(*block)) {
        ++packet_.remarks["block that runs with no test, since it is short"];
        untested_.insert(block);
        emit_block(*block, arrived);
        continue;
      }
      BasicBlock* body = packet_.new_block();
      BasicBlock* after = packet_.new_block();
      builder_.CreateCondBr(is_masked ? packet_.any(arrived) : arrived, body, after, weights_.lookup(block));
      builder_.SetInsertPoint(body);
      emit_with_loop(*block, is_masked ? arrived : parent_mask);
      builder_.CreateBr(after);
      after->moveAfter(&packet_.function.back());
      builder_.SetInsertPoint(after);
    }
  }

  /// Whether a block may run when no lane has arrived, and costs less than a test that is sometimes mispredicted.
  bool is_cheaper_than_its_test(BasicBlock& block) const {
    constexpr unsigned most_registers = 16;
    const unsigned registers = divideCeil(packet_.lanes, packet_.isa.words());
    auto is_quick = [](Instruction& step) {
      return isa<PHINode, BranchInst, CmpInst, SelectInst, CastInst, MinMaxIntrinsic>(step) ||
             (step.isBinaryOp() && !step.isIntDivRem() && step.getOpcode() != Instruction::FDiv);
    };
    // What follows must then find that no lane has arrived there either, and its phis as they were.
    auto heeds_lanes = [&](BasicBlock* next) {
      const Structure::Node& node = structure_[next];
      auto is_blended = [&](PHINode& phi) { return node.blends && packet_.shapes.of(&phi).kind == Shape::varying; };
      return !structure_.loops().isLoopHeader(next) && (node.is_masked || node.always_runs) &&
             all_of(next->phis(), is_blended);
    };
    auto is_tested = [&](BasicBlock* child) { return structure_[child].is_masked && !structure_[child].always_runs; };
    return block.size() * registers <= most_registers && !structure_.loops().isLoopHeader(&block) &&
           !weights_.contains(&block) && all_of(block, is_quick) && all_of(successors(&block), heeds_lanes) &&
           all_of(structure_[&block].children, is_tested);
  }

  void emit_with_loop(BasicBlock& block, Value* mask) {
    if (!structure_.loops().isLoopHeader(&block)) return emit_block(block, mask);
    const Structure::Node& node = structure_[&block];
    expect(node.after_loop);
    AllocaInst* running = node.loop_diverges ? new_arrivals(true) : nullptr;
    if (running) store(mask ? mask : packet_.full_mask(), running);
    BasicBlock* top = packet_.new_block();
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    repeats_[&block] = new_arrivals(node.loop_diverges);
    emit_block(block, running ? load(running) : mask);
    Value* again = load(repeats_[&block]);
    if (running) store(again, running);
    BasicBlock* after = packet_.new_block();
    builder_.CreateCondBr(running ? packet_.any(again) : again, top, after);
    builder_.SetInsertPoint(after);
    ++packet_.remarks[running ? "divergent loop" : "uniform loop"];
    emit_each(node.after_loop, mask);
  }

  void emit_block(BasicBlock& block, Value* mask) {
    packet_.mask = mask;
    for (Instruction& instruction : block) {
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        read_phi(*phi);
      } else if (!instruction.isTerminator()) {
        emit_instruction(instruction);
      }
    }
    expect(structure_[&block].children);
    if (auto* branch = dyn_cast<BranchInst>(block.getTerminator())) {
      for (unsigned i = 0; i < branch->getNumSuccessors(); ++i) take_edge(*branch, i);
      if (packet_.shapes.is_divergent(block)) ++packet_.remarks["divergent branch"];
    }
    emit_each(structure_[&block].children, mask);
  }

  void read_phi(PHINode& phi) {
    const PhiSlots slots = phis_[&phi];
    if (slots.first) packet_.define_first(&phi, load(slots.first));
    if (!slots.vector) return;
    Value* vector = load(slots.vector);
    packet_.define_vector(&phi, phi.getType()->isIntegerTy(1) ? packet_.active(vector) : vector);
  }

  void take_edge(BranchInst& branch, unsigned index) {
    BasicBlock* from = branch.getParent();
    BasicBlock* to = branch.getSuccessor(index);
    Value* taken = builder_.getTrue();
    Value* lanes = packet_.mask ? packet_.mask : packet_.full_mask();
    if (packet_.shapes.is_divergent(*from)) {
      Value* condition = packet_.settled(builder_.CreateSExt(packet_.vector(branch.getCondition()), lanes->getType()));
      lanes = builder_.CreateAnd(index == 0 ? condition : builder_.CreateNot(condition), lanes);
    } else if (branch.isConditional()) {
      taken = packet_.first(branch.getCondition());
      if (untested_.contains(from)) taken = builder_.CreateFreeze(taken);
      if (index == 1) taken = builder_.CreateNot(taken);
      lanes = builder_.CreateSelect(taken, lanes, Constant::getNullValue(lanes->getType()));
    }
    note_if_rare(branch, index);

    const Loop* loop = structure_.loops().getLoopFor(to);
    const bool repeats = loop && loop->getHeader() == to && loop->contains(from);
    if (AllocaInst* slot = (repeats ? repeats_ : arrivals_).lookup(to)) {
      store(builder_.CreateOr(load(slot), slot->getAllocatedType()->isVectorTy() ? lanes : taken), slot);
    }
    // Unless lanes blend there, the edge that is taken is the last to write the phis, so each may write them whole.
    for (PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      const PhiSlots slots = phis_[&phi];
      if (isa<UndefValue>(incoming)) continue;
      if (slots.first) store(packet_.first(incoming), slots.first);
      if (!slots.vector) continue;
      Value* vector = builder_.CreateSExtOrBitCast(packet_.vector(incoming), slots.vector->getAllocatedType());
      store(structure_[to].blends ? packet_.blend(packet_.active(lanes), vector, load(slots.vector)) : vector,
            slots.vector);
    }
  }

  /// Keeps the code that the source marked as rare out of the way.
  void note_if_rare(BranchInst& branch, unsigned index) {
    SmallVector<uint32_t> weights;
    BasicBlock* to = branch.getSuccessor(index);
    if (!to->getSinglePredecessor() || !extractBranchWeights(branch, weights)) return;
    if (weights[index] < weights[1 - index] / 100)
      weights_[to] = MDBuilder(to->getContext()).createUnlikelyBranchWeights();
  }

  void emit_instruction(Instruction& instruction) {
    if (auto* hint = dyn_cast<IntrinsicInst>(&instruction);
        hint && hint->getType()->isVoidTy() && hint->isAssumeLikeIntrinsic())
      return;
    if (is_call_to(instruction, shuffle_name)) {
      widen_shuffle(packet_, cast<CallInst>(instruction));
    } else if (is_call_to(instruction, ballot_name)) {
      widen_ballot(packet_, cast<CallInst>(instruction));
    } else if (packet_.shapes.is_uniform(&instruction)) {
      Instruction* copy = instruction.clone();
      copy->setAAMetadata(AAMDNodes());
      for (Use& operand : copy->operands()) operand.set(packet_.first(operand));
      packet_.define_first(&instruction, builder_.Insert(copy));
    } else if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      widen_load(packet_, *load);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      widen_store(packet_, *store);
    } else if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
      widen_atomic(packet_, *atomic);
    } else if (is_call_to(instruction, accumulate_name) || is_call_to(instruction, scan_name)) {
      widen_collective(packet_, cast<CallInst>(instruction));
    } else {
      widen_operation(packet_, instruction);
    }
  }

  Packet& packet_;
  IRBuilder<>& builder_;
  const Structure& structure_;
  DenseMap<BasicBlock*, AllocaInst*> arrivals_, repeats_;
  DenseMap<BasicBlock*, MDNode*> weights_;
  SmallPtrSet<BasicBlock*, 8> untested_;  ///< Those that run even if no lane is active.
  DenseMap<PHINode*, PhiSlots> phis_;
};

}  // namespace

void vectorise(Function& region, const Isa& isa, Job& job) {
  if (note(region, Note::scalar)) return;
  {
    Packet packet(region, isa, job.remarks_on(region), !job.options.facts.empty());
    Lineariser(packet).run();
  }
  region.eraseFromParent();
}

}  // namespace cruller::jit
