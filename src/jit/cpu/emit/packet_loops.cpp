#include "jit/cpu/emit/packet_loops.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/cpu/primitives/requirements.h"
#include "jit/ir/item.h"

namespace cruller::jit {

using namespace llvm;

void PacketLoops::run_row(const RegionCode& code, Value* origin, Value* from, Value* to, Value* first_index) {
  Value* position = frame_.variable(builder_.getInt32Ty());
  builder_.CreateStore(from, position);
  BasicBlock* top = frame_.new_block("row");
  BasicBlock* done = frame_.new_block("row_done");
  builder_.CreateBr(top);
  builder_.SetInsertPoint(top);

  auto call = [&](const PacketFunction& packet, Value* x, BasicBlock* again) {
    CallInst* result = call_packet(packet, origin, x, to, first_index);
    Value* next = frame_.plus(x, builder_.getInt32(packet.lanes));
    builder_.CreateStore(next, position);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, to), again, done);
    return result;
  };
  for (const PacketFunction& packet : code.fast) {
    BasicBlock* check = frame_.new_block("fast");
    BasicBlock* body = frame_.new_block("fast_body");
    BasicBlock* declined = frame_.new_block("declined");
    builder_.CreateCondBr(frame_.class_holds(packet.images), check, declined);
    builder_.SetInsertPoint(check);
    Value* x = builder_.CreateLoad(builder_.getInt32Ty(), position);
    builder_.CreateCondBr(builder_.CreateICmpULE(frame_.plus(x, builder_.getInt32(packet.lanes)), to), body, declined,
                          likely(builder_.getContext()));
    builder_.SetInsertPoint(body);
    inlined_.emplace_back(call(packet, x, check), declined);
    builder_.SetInsertPoint(declined);
  }
  place_general(code, call(code.general, builder_.CreateLoad(builder_.getInt32Ty(), position), top));
  builder_.SetInsertPoint(done);
}

void PacketLoops::run_tile(const RegionCode& code, Value* left, Value* right, Value* top, Value* bottom,
                           function_ref<Value*(Value*)> first_index_of) {
  const PacketFunction& fast = code.fast[0];
  frame_.count(left, right, builder_.getInt32(fast.lanes), [&](Value* x) {
    Value* row = frame_.variable(builder_.getInt32Ty());
    builder_.CreateStore(top, row);
    BasicBlock *start = frame_.new_block("column"), *body = frame_.new_block("fast_body"),
               *declined = frame_.new_block("declined"), *done = frame_.new_block("column_done");
    auto run_one_row = [&](BasicBlock* block, BasicBlock* again, function_ref<void(Value*)> run) {
      builder_.SetInsertPoint(block);
      Value* y = frame_.value(Param::local_id, 1) = builder_.CreateLoad(builder_.getInt32Ty(), row);
      frame_.value(Param::global_id, 1) = frame_.plus(frame_.group_origin[1], y);
      run(first_index_of(y));
      Value* next = frame_.plus(y, builder_.getInt32(1));
      builder_.CreateStore(next, row);
      builder_.CreateCondBr(builder_.CreateICmpULT(next, bottom), again, done);
    };
    Value* end = frame_.plus(x, builder_.getInt32(fast.lanes));
    builder_.CreateBr(start);
    builder_.SetInsertPoint(start);
    builder_.CreateCondBr(builder_.CreateICmpULE(end, right), body, declined, likely(builder_.getContext()));
    run_one_row(body, body, [&](Value* first_index) {
      inlined_.emplace_back(call_packet(fast, frame_.group_origin[0], x, right, first_index), declined);
    });
    run_one_row(declined, start, [&](Value* first_index) {
      frame_.count(x, builder_.CreateBinaryIntrinsic(Intrinsic::umin, end, right),
                   builder_.getInt32(code.general.lanes), [&](Value* at) {
                     place_general(code, call_packet(code.general, frame_.group_origin[0], at, right, first_index));
                   });
    });
    builder_.SetInsertPoint(done);
  });
}

Value* PacketLoops::call_inline(Function& function) {
  return inlined_.emplace_back(call_with(function, frame_.values), nullptr).first;
}

CallInst* PacketLoops::call_packet(const PacketFunction& packet, Value* origin, Value* x, Value* end,
                                   Value* first_index) {
  frame_.value(Param::global_id) = frame_.plus(origin, x);
  frame_.value(Param::local_id) = x;
  frame_.value(Param::index) = frame_.plus(first_index, x);
  std::vector<Value*> arguments = frame_.values;
  arguments.push_back(builder_.CreateSub(end, x));
  return call_with(*packet.function, std::move(arguments));
}

CallInst* PacketLoops::call_with(Function& function, std::vector<Value*> arguments) {
  arguments.resize(function.arg_size());
  for (Argument& parameter : function.args()) {
    if (parameter.use_empty()) arguments[parameter.getArgNo()] = PoisonValue::get(parameter.getType());
  }
  return builder_.CreateCall(&function, arguments);
}

/// Out of line, it takes no registers from the fast loop. But the group's state must be in sight to be in registers.
void PacketLoops::place_general(const RegionCode& code, CallInst* call) {
  if (code.fast.empty() || frame_.plan.code.size() > 1) {
    inlined_.emplace_back(call, nullptr);
  } else {
    code.general.function->setLinkage(GlobalValue::InternalLinkage);
  }
}

void PacketLoops::inline_calls() {
  for (const auto& [call, declined] : inlined_) {
    Function* packet = call->getCalledFunction();
    InlineFunctionInfo body;
    InlineFunction(*call, body, false, nullptr, /*InsertLifetime=*/false);
    packet->eraseFromParent();
    if (declined) branch_on_requirements(body.InlinedCallSites, *declined);
  }
}

}  // namespace cruller::jit
