#include "jit/cpu/driver.h"

#include <CL/cl.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "common/cpu_abi.h"
#include "jit/cpu/vectorise/guards.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/item_function.h"

namespace cruller::jit {
namespace {

using namespace llvm;

// Intel's Software Developer's Manual, volume 1, 10.2.3.
constexpr uint32_t default_mxcsr = 0x1f80;
constexpr uint32_t flush_to_zero = 0x8000;
constexpr uint32_t denormals_are_zeros = 0x40;

class DriverBuilder {
 public:
  DriverBuilder(Module& module, const KernelInfo& kernel, const KernelPlan& plan)
      : kernel_(kernel),
        plan_(plan),
        builder_(module.getContext()),
        values_(kernel.args.size() + unsigned(Param::count)) {
    Type* pointer = builder_.getPtrTy();
    auto* type = FunctionType::get(builder_.getVoidTy(),
                                   {pointer, pointer, pointer, builder_.getPtrTy(local_space), pointer}, false);
    entry_ = Function::Create(type, GlobalValue::ExternalLinkage, "cruller.entry." + kernel.name, module);
  }

  Function& build() {
    builder_.SetInsertPoint(new_block("start"));
    if (plan_.flushes_denormals) set_mxcsr(default_mxcsr | flush_to_zero | denormals_are_zeros);
    load_launch();
    load_arguments();
    if (plan_.ignores_groups) {
      run_box();
    } else {
      run_groups(2);
    }
    if (plan_.flushes_denormals) set_mxcsr(default_mxcsr);
    hand_in_tallies(builder_, plan_.tallies, value(Param::tallies), values_);
    builder_.CreateRetVoid();
    inline_packets();
    return *entry_;
  }

 private:
  Value*& value(Param which, unsigned d = 0) { return values_[kernel_.args.size() + unsigned(which) + d]; }
  BasicBlock* new_block(const char* name) { return BasicBlock::Create(builder_.getContext(), name, entry_); }
  Value* plus(Value* a, Value* b) { return builder_.CreateAdd(a, b, "", true, true); }
  bool has_barriers() const { return plan_.regions.list.size() > 1; }

  Value* load(Type* type, Value* base, uint64_t offset) {
    return builder_.CreateAlignedLoad(type, builder_.CreatePtrAdd(base, builder_.getInt64(offset)), Align(1));
  }
  /// The device refuses a launch whose sizes do not fit 31 bits.
  Value* load_size(unsigned argument, size_t offset, unsigned d) {
    return load(builder_.getInt32Ty(), entry_->getArg(argument), offset + d * sizeof(uint64_t));
  }
  AllocaInst* variable(Type* type) { return IRBuilder<>(&entry_->front(), entry_->front().begin()).CreateAlloca(type); }

  void set_mxcsr(uint32_t bits) {
    Value* word = variable(builder_.getInt32Ty());
    builder_.CreateStore(builder_.getInt32(bits), word);
    builder_.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {}, word);
  }

  void load_launch() {
    using cpu::Launch;
    for (unsigned d = 0; d < 3; ++d) {
      value(Param::global_offset, d) = load_size(1, offsetof(Launch, global_offset), d);
      value(Param::global_size, d) = load_size(1, offsetof(Launch, global_size), d);
      value(Param::group_count, d) = load_size(1, offsetof(Launch, group_count), d);
      const uint32_t required = kernel_.required_group_size[d];
      value(Param::enqueued_local_size, d) =
          required ? builder_.getInt32(required) : load_size(1, offsetof(Launch, group_size), d);
      value(Param::local_size, d) = value(Param::enqueued_local_size, d);
      begin_[d] = load_size(2, offsetof(cpu::Span, begin), d);
      end_[d] = load_size(2, offsetof(cpu::Span, end), d);
    }
    value(Param::work_dim) = load_size(1, offsetof(Launch, work_dim), 0);
    value(Param::printf_buffer) =
        load(builder_.getPtrTy(global_space), entry_->getArg(1), offsetof(Launch, printf_buffer));
    value(Param::buffers_are_apart) = load_size(1, offsetof(Launch, buffers_are_apart), 0);
    value(Param::tallies) = start_tallies(builder_, plan_.tallies);
    value(Param::local_memory) = entry_->getArg(3);
    value(Param::scratch) = entry_->getArg(4);
    for (Param which : {Param::state, Param::next_state}) {
      AllocaInst* state = variable(ArrayType::get(builder_.getInt8Ty(), plan_.regions.state_size));
      state->setAlignment(Align(state_alignment));
      value(which) = state;
    }
  }

  void load_arguments() {
    Value* block = entry_->getArg(0);
    const Function& any_packet = *plan_.code[0].general.function;
    for (const auto& [i, arg] : enumerate(kernel_.args)) {
      Type* type = any_packet.getArg(i)->getType();
      if (arg.kind == ArgKind::local) {
        values_[i] = builder_.CreatePtrAdd(value(Param::local_memory), load(builder_.getInt64Ty(), block, arg.offset));
      } else if (arg.kind == ArgKind::value && type->isPointerTy()) {
        values_[i] = builder_.CreateAddrSpaceCast(builder_.CreatePtrAdd(block, builder_.getInt64(arg.offset)), type);
      } else {
        values_[i] = load(type, block, arg.offset);
      }
      if (arg.kind == ArgKind::image) classify_image(values_[i]);
    }
  }

  void classify_image(Value* view) {
    auto is_among = [&](size_t field, ArrayRef<int32_t> constants) {
      Value* actual = load(builder_.getInt32Ty(), view, field);
      return builder_.CreateOr(to_vector(
          map_range(constants, [&](uint32_t c) { return builder_.CreateICmpEQ(actual, builder_.getInt32(c)); })));
    };
    auto require = [&](ImageClass images, Value* a, Value* b) {
      Value*& holds = class_holds_[unsigned(images)];
      holds = builder_.CreateAnd({a, b, holds});
    };
    constexpr size_t type = offsetof(cpu::ImageView, channel_type), order = offsetof(cpu::ImageView, channel_order);
    Value* has_bytes = is_among(type, {CL_UNORM_INT8, CL_UNSIGNED_INT8});
    require(ImageClass::r8, has_bytes, is_among(order, {CL_R}));
    require(ImageClass::rgba8, has_bytes, is_among(order, {CL_RGBA}));
    require(ImageClass::usual, is_among(type, cpu::usual_channel_types),
            builder_.CreateNot(is_among(order, {CL_sRGBA, CL_sBGRA})));
  }

  /// Runs `body` at least once.
  void count(Value* from, Value* to, Value* step, function_ref<void(Value*)> body) {
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* top = new_block("loop");
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    PHINode* counter = builder_.CreatePHI(from->getType(), 2);
    counter->addIncoming(from, before);
    body(counter);
    Value* next = builder_.CreateNUWAdd(counter, step);
    counter->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* after = new_block("after");
    builder_.CreateCondBr(builder_.CreateICmpULT(next, to), top, after);
    builder_.SetInsertPoint(after);
  }

  void run_box() {
    count(begin_[2], end_[2], builder_.getInt32(1), [&](Value* z) {
      value(Param::global_id, 2) = plus(value(Param::global_offset, 2), z);
      if (plan_.code[0].runs_by_column) return run_bands();
      count(begin_[1], end_[1], builder_.getInt32(1), [&](Value* y) {
        value(Param::global_id, 1) = plus(value(Param::global_offset, 1), y);
        run_row(plan_.code[0], value(Param::global_offset), begin_[0], end_[0], builder_.getInt32(0));
      });
    });
  }

  /// A band is as high as a cache line is wide in words, so a transposition uses each line whole before it moves on.
  void run_bands() {
    Value* height = builder_.getInt32(16);
    for (unsigned d = 0; d < 2; ++d) group_origin_[d] = value(Param::global_offset, d);
    count(begin_[1], end_[1], height, [&](Value* y) {
      Value* bottom = builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateNUWAdd(y, height), end_[1]);
      run_tile(plan_.code[0], begin_[0], end_[0], y, bottom, [&](Value*) { return builder_.getInt32(0); });
    });
  }

  void run_groups(unsigned d) {
    Value* size = value(Param::enqueued_local_size, d);
    Value* id = variable(builder_.getInt32Ty());
    builder_.CreateStore(builder_.CreateUDiv(begin_[d], size), id);
    count(begin_[d], end_[d], size, [&](Value* start) {
      value(Param::group_id, d) = builder_.CreateLoad(builder_.getInt32Ty(), id);
      builder_.CreateStore(plus(value(Param::group_id, d), builder_.getInt32(1)), id);
      if (!kernel_.needs_uniform_groups) {
        value(Param::local_size, d) =
            builder_.CreateBinaryIntrinsic(Intrinsic::umin, size, builder_.CreateSub(end_[d], start));
      }
      group_origin_[d] = plus(value(Param::global_offset, d), start);
      d == 0 ? run_regions() : run_groups(d - 1);
    });
  }

  void run_regions() {
    const unsigned spare = plan_.code[0].general.lanes - 1;
    Value* rows = builder_.CreateMul(value(Param::local_size, 1), value(Param::local_size, 2));
    Value* width = value(Param::local_size);
    if (plan_.has_sub_groups) width = builder_.CreateMul(width, std::exchange(rows, builder_.getInt32(1)));
    Value* pitch = builder_.CreateAnd(plus(width, builder_.getInt32(spare)), ~spare);
    value(Param::capacity) = builder_.CreateMul(pitch, rows);

    SmallVector<BasicBlock*> starts;
    for (size_t i = 0; i < plan_.code.size(); ++i) starts.push_back(new_block("region"));
    BasicBlock* done = new_block("group_done");
    builder_.CreateBr(starts[0]);
    for (const auto& [region, code, start] : zip(plan_.regions.list, plan_.code, starts)) {
      builder_.SetInsertPoint(start);
      begin_state(region);
      Value* busy = width;
      if (code.busy_items) {
        inlined_.emplace_back(call_with(*code.busy_items, values_), nullptr);
        busy = builder_.CreateBinaryIntrinsic(Intrinsic::umin, width, inlined_.back().first);
      }
      code.runs_by_column ? run_columns(code, busy, pitch) : run_items(code, busy, pitch);
      end_state(region);
      auto target = [&](unsigned number) { return number == 0 ? done : starts[number]; };
      if (region.successors.size() <= 1) {
        builder_.CreateBr(region.successors.empty() ? done : target(region.successors[0]));
        continue;
      }
      Value* next = builder_.CreateLoad(builder_.getInt32Ty(), value(Param::next_state));
      SwitchInst* choice = builder_.CreateSwitch(next, done);
      for (unsigned number : region.successors) {
        if (number != 0) choice->addCase(builder_.getInt32(number), target(number));
      }
    }
    builder_.SetInsertPoint(done);
  }

  Value* address(Param state, const StateSlot& slot) {
    return builder_.CreatePtrAdd(value(state), builder_.getInt64(slot.offset));
  }

  void begin_state(const Region& region) {
    builder_.CreateStore(builder_.getInt32(0), value(Param::next_state));
    for (const StateSlot& slot : region.saves) {
      if (!slot.total) continue;
      builder_.CreateStore(identity(*slot.total, FixedVectorType::get(slot.type, accumulator_width)),
                           address(Param::next_state, slot));
    }
  }

  void end_state(const Region& region) {
    for (const StateSlot& slot : region.saves) {
      Type* type = slot.total ? FixedVectorType::get(slot.type, accumulator_width) : slot.type;
      Value* saved = builder_.CreateLoad(type, address(Param::next_state, slot));
      builder_.CreateStore(slot.total ? fold(builder_, *slot.total, saved) : saved, address(Param::state, slot));
    }
  }

  /// One loop serves y and z, since most groups are flat and small.
  void run_items(const RegionCode& code, Value* width, Value* pitch) {
    Value* zero = builder_.getInt32(0);
    Value* one = builder_.getInt32(1);
    Value* row = variable(zero->getType());
    Value* plane = variable(zero->getType());
    for (Value* counter : {row, plane}) builder_.CreateStore(zero, counter);
    count(zero, value(Param::capacity), pitch, [&](Value* first_index) {
      Value* y = value(Param::local_id, 1) = builder_.CreateLoad(builder_.getInt32Ty(), row);
      Value* z = value(Param::local_id, 2) = builder_.CreateLoad(builder_.getInt32Ty(), plane);
      value(Param::global_id, 1) = plus(group_origin_[1], y);
      value(Param::global_id, 2) = plus(group_origin_[2], z);
      run_row(code, group_origin_[0], zero, width, first_index);
      Value* wraps = builder_.CreateICmpEQ(plus(y, one), value(Param::local_size, 1));
      builder_.CreateStore(builder_.CreateSelect(wraps, zero, plus(y, one)), row);
      builder_.CreateStore(plus(z, builder_.CreateZExt(wraps, z->getType())), plane);
    });
  }

  void run_row(const RegionCode& code, Value* origin, Value* from, Value* to, Value* first_index) {
    Value* position = variable(builder_.getInt32Ty());
    builder_.CreateStore(from, position);
    BasicBlock* top = new_block("row");
    BasicBlock* done = new_block("row_done");
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);

    auto call = [&](const PacketFunction& packet, Value* x, BasicBlock* again) {
      CallInst* result = call_packet(packet, origin, x, to, first_index);
      Value* next = plus(x, builder_.getInt32(packet.lanes));
      builder_.CreateStore(next, position);
      builder_.CreateCondBr(builder_.CreateICmpULT(next, to), again, done);
      return result;
    };
    for (const PacketFunction& packet : code.fast) {
      BasicBlock* check = new_block("fast");
      BasicBlock* body = new_block("fast_body");
      BasicBlock* declined = new_block("declined");
      builder_.CreateCondBr(class_holds_[unsigned(packet.images)], check, declined);
      builder_.SetInsertPoint(check);
      Value* x = builder_.CreateLoad(builder_.getInt32Ty(), position);
      builder_.CreateCondBr(builder_.CreateICmpULE(plus(x, builder_.getInt32(packet.lanes)), to), body, declined,
                            likely(builder_.getContext()));
      builder_.SetInsertPoint(body);
      inlined_.emplace_back(call(packet, x, check), declined);
      builder_.SetInsertPoint(declined);
    }
    place_general(code, call(code.general, builder_.CreateLoad(builder_.getInt32Ty(), position), top));
    builder_.SetInsertPoint(done);
  }

  /// A tile is seldom more than one packet wide, so there the loop over y is the one worth making tight.
  void run_columns(const RegionCode& code, Value* width, Value* pitch) {
    Value* zero = builder_.getInt32(0);
    Value* height = value(Param::local_size, 1);
    count(zero, value(Param::local_size, 2), builder_.getInt32(1), [&](Value* z) {
      value(Param::local_id, 2) = z;
      value(Param::global_id, 2) = plus(group_origin_[2], z);
      run_tile(code, zero, width, zero, height,
               [&](Value* y) { return builder_.CreateMul(plus(builder_.CreateMul(z, height), y), pitch); });
    });
  }

  void run_tile(const RegionCode& code, Value* left, Value* right, Value* top, Value* bottom,
                function_ref<Value*(Value*)> first_index_of) {
    const PacketFunction& fast = code.fast[0];
    count(left, right, builder_.getInt32(fast.lanes), [&](Value* x) {
      Value* row = variable(builder_.getInt32Ty());
      builder_.CreateStore(top, row);
      BasicBlock *start = new_block("column"), *body = new_block("fast_body"), *declined = new_block("declined"),
                 *done = new_block("column_done");
      auto run_one_row = [&](BasicBlock* block, BasicBlock* again, function_ref<void(Value*)> run) {
        builder_.SetInsertPoint(block);
        Value* y = value(Param::local_id, 1) = builder_.CreateLoad(builder_.getInt32Ty(), row);
        value(Param::global_id, 1) = plus(group_origin_[1], y);
        run(first_index_of(y));
        Value* next = plus(y, builder_.getInt32(1));
        builder_.CreateStore(next, row);
        builder_.CreateCondBr(builder_.CreateICmpULT(next, bottom), again, done);
      };
      Value* end = plus(x, builder_.getInt32(fast.lanes));
      builder_.CreateBr(start);
      builder_.SetInsertPoint(start);
      builder_.CreateCondBr(builder_.CreateICmpULE(end, right), body, declined, likely(builder_.getContext()));
      run_one_row(body, body, [&](Value* first_index) {
        inlined_.emplace_back(call_packet(fast, group_origin_[0], x, right, first_index), declined);
      });
      run_one_row(declined, start, [&](Value* first_index) {
        count(x, builder_.CreateBinaryIntrinsic(Intrinsic::umin, end, right), builder_.getInt32(code.general.lanes),
              [&](Value* at) {
                place_general(code, call_packet(code.general, group_origin_[0], at, right, first_index));
              });
      });
      builder_.SetInsertPoint(done);
    });
  }

  CallInst* call_packet(const PacketFunction& packet, Value* origin, Value* x, Value* end, Value* first_index) {
    value(Param::global_id) = plus(origin, x);
    value(Param::local_id) = x;
    value(Param::index) = plus(first_index, x);
    std::vector<Value*> arguments = values_;
    arguments.push_back(builder_.CreateSub(end, x));
    return call_with(*packet.function, std::move(arguments));
  }

  CallInst* call_with(Function& function, std::vector<Value*> arguments) {
    arguments.resize(function.arg_size());
    for (Argument& parameter : function.args()) {
      if (parameter.use_empty()) arguments[parameter.getArgNo()] = PoisonValue::get(parameter.getType());
    }
    return builder_.CreateCall(&function, arguments);
  }

  /// Out of line, it takes no registers from the fast loop. But the group's state must be in sight to be in registers.
  void place_general(const RegionCode& code, CallInst* call) {
    if (code.fast.empty() || has_barriers()) {
      inlined_.emplace_back(call, nullptr);
    } else {
      code.general.function->setLinkage(GlobalValue::InternalLinkage);
    }
  }

  void inline_packets() {
    for (const auto& [call, declined] : inlined_) {
      Function* packet = call->getCalledFunction();
      InlineFunctionInfo unused;
      InlineFunction(*call, unused, false, nullptr, /*InsertLifetime=*/false);
      packet->eraseFromParent();
      if (declined) branch_on_requirements(*entry_, *declined);
    }
  }

  const KernelInfo& kernel_;
  const KernelPlan& plan_;
  IRBuilder<> builder_;
  Function* entry_;
  std::vector<Value*> values_;  ///< An item function's arguments, as they stand.
  std::array<Value*, 3> begin_{}, end_{}, group_origin_{};
  SmallVector<Value*, 4> class_holds_ = SmallVector<Value*, 4>(4, builder_.getTrue());
  SmallVector<std::pair<CallInst*, BasicBlock*>> inlined_;  ///< Each with where to go if it declines.
};

}  // namespace

Function& build_driver(Module& module, const KernelInfo& kernel, const KernelPlan& plan) {
  return DriverBuilder(module, kernel, plan).build();
}

}  // namespace cruller::jit
