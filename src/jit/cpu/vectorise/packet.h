// The state that the parts of the vectoriser share while they write a packet function.
//
// A value that differs between lanes becomes a vector with the lanes in order; one that is itself a vector keeps its
// elements together, as they lie in memory. Code that may touch memory runs only while some lane is active.
#pragma once

#include "jit/cpu/analysis/shapes.h"
#include "jit/cpu/vectorise/vectorise.h"

namespace cruller::jit {

class Packet {
 public:
  Packet(llvm::Function& region, const Isa& isa, Remarks& remarks, bool is_variant);

  llvm::Function& region;
  llvm::Function& function;
  const Isa& isa;
  const bool may_be_partial;  ///< It is a general packet.
  const bool is_brief;        ///< It seldom runs and the host waits for its build, so less code is better than faster.
  const unsigned lanes;
  const Shapes shapes;
  const bool has_many_gathers;  ///< Then it is too long for the next packet's loads to start while it runs.
  const llvm::DataLayout& layout;
  llvm::IRBuilder<> builder;
  Remarks& remarks;
  /// A `mask_element` for each lane, all ones if it is active. Null if all are known to be.
  llvm::Value* mask = nullptr;

  /// A uniform value, or a linear one as the first lane has it.
  llvm::Value* first(llvm::Value* value) const;
  llvm::Value* vector(llvm::Value* value);
  void define_first(llvm::Value* value, llvm::Value* first) { firsts_[value] = first; }
  void define_vector(llvm::Value* value, llvm::Value* vector) { vectors_[value] = vector; }

  llvm::Type* widen(llvm::Type* type) const;
  llvm::Value* broadcast(llvm::Value* value);
  /// Takes `a` in the lanes where `condition`, an i1 for each, is true.
  llvm::Value* blend(llvm::Value* condition, llvm::Value* a, llvm::Value* b);

  /// Without mask registers, a vector of i1 would be packed and unpacked at each end of a block.
  llvm::Type* mask_element() { return builder.getIntNTy(isa.has(Feature::mask_registers) ? 1 : 32); }
  llvm::Value* full_mask() { return llvm::Constant::getAllOnesValue(widen(mask_element())); }
  llvm::Value* active(llvm::Value* of);  ///< A mask as an i1 for each lane.
  llvm::Value* active_bits();            ///< An i32 with a bit for each lane.
  llvm::Value* first_active(llvm::Value* vector);
  /// An idle lane may hold poison. After this it holds some number, and so may be mixed with other lanes.
  llvm::Value* settled(llvm::Value* vector) { return mask ? builder.CreateFreeze(vector) : vector; }
  llvm::Value* any(llvm::Value* of);
  llvm::Value* all(llvm::Value* of);

  llvm::BasicBlock* new_block();
  llvm::AllocaInst* temporary(llvm::Type* type);
  /// Writes a vector to a temporary, from which its elements are about to be read.
  void spill(llvm::Value* vector, llvm::AllocaInst* to);
  /// Emits both arms, of which the first is the likely one. They return a value each, or both null.
  llvm::Value* choose(llvm::Value* condition, llvm::function_ref<llvm::Value*()> usual,
                      llvm::function_ref<llvm::Value*()> otherwise);

 private:
  llvm::DenseMap<llvm::Value*, llvm::Value*> firsts_, vectors_;
};

// Each emits the packet's form of one instruction that is not uniform.
void widen_operation(Packet& packet, llvm::Instruction& instruction);   // operations.cpp
void widen_load(Packet& packet, llvm::LoadInst& load);                  // loads.cpp
void widen_store(Packet& packet, llvm::StoreInst& store);               // stores.cpp
void widen_atomic(Packet& packet, llvm::AtomicRMWInst& atomic);         // reductions.cpp
void widen_collective(Packet& packet, llvm::CallInst& call);            // reductions.cpp
void widen_shuffle(Packet& packet, llvm::CallInst& call);               // shuffles.cpp
void widen_ballot(Packet& packet, llvm::CallInst& call);                // shuffles.cpp
void run_lane_by_lane(Packet& packet, llvm::Instruction& instruction);  // lane_by_lane.cpp

}  // namespace cruller::jit
