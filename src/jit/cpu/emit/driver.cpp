#include "jit/cpu/emit/driver.h"

#include "jit/cpu/emit/packet_loops.h"
#include "jit/ir/generate_code.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// The loops over a span's groups, a group's regions and a region's rows.
class DriverBuilder {
 public:
  explicit DriverBuilder(EntryFrame& frame) : frame_(frame), builder_(frame.builder), packets_(frame) {}

  void run_span() { frame_.plan.ignores_groups ? run_box() : run_groups(2); }
  void finish() {
    frame_.finish();
    packets_.inline_calls();
  }

 private:
  void run_box() {
    frame_.count(frame_.begin[2], frame_.end[2], builder_.getInt32(1), [&](Value* z) {
      frame_.value(Param::global_id, 2) = frame_.plus(frame_.value(Param::global_offset, 2), z);
      if (frame_.plan.code[0].runs_by_column) return run_bands();
      frame_.count(frame_.begin[1], frame_.end[1], builder_.getInt32(1), [&](Value* y) {
        frame_.value(Param::global_id, 1) = frame_.plus(frame_.value(Param::global_offset, 1), y);
        packets_.run_row(frame_.plan.code[0], frame_.value(Param::global_offset), frame_.begin[0], frame_.end[0],
                         builder_.getInt32(0));
      });
    });
  }

  /// A band is as high as a cache line is wide in words, so a transposition uses each line whole before it moves on.
  void run_bands() {
    Value* height = builder_.getInt32(16);
    for (unsigned d = 0; d < 2; ++d) frame_.group_origin[d] = frame_.value(Param::global_offset, d);
    frame_.count(frame_.begin[1], frame_.end[1], height, [&](Value* y) {
      Value* bottom = builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateNUWAdd(y, height), frame_.end[1]);
      packets_.run_tile(frame_.plan.code[0], frame_.begin[0], frame_.end[0], y, bottom,
                        [&](Value*) { return builder_.getInt32(0); });
    });
  }

  void run_groups(unsigned d) {
    Value* size = frame_.value(Param::enqueued_local_size, d);
    Value* id = frame_.variable(builder_.getInt32Ty());
    builder_.CreateStore(builder_.CreateUDiv(frame_.begin[d], size), id);
    frame_.count(frame_.begin[d], frame_.end[d], size, [&](Value* start) {
      frame_.value(Param::group_id, d) = builder_.CreateLoad(builder_.getInt32Ty(), id);
      builder_.CreateStore(frame_.plus(frame_.value(Param::group_id, d), builder_.getInt32(1)), id);
      if (!frame_.kernel.needs_uniform_groups) {
        frame_.value(Param::local_size, d) =
            builder_.CreateBinaryIntrinsic(Intrinsic::umin, size, builder_.CreateSub(frame_.end[d], start));
      }
      frame_.group_origin[d] = frame_.plus(frame_.value(Param::global_offset, d), start);
      d > 0 ? run_groups(d - 1) : frame_.plan.fused.serves_group ? run_fused_or_regions(start) : run_regions();
    });
  }

  /// The first of a run of groups that the fused packet serves runs them all.
  void run_fused_or_regions(Value* start) {
    const FusedCode& fused = frame_.plan.fused;
    Type* word = builder_.getInt32Ty();
    Value* const group = frame_.value(Param::group_id);
    AllocaInst* served_to = frame_.variable(word);
    BasicBlock *look = frame_.new_block("look"), *further = frame_.new_block("further"),
               *found = frame_.new_block("found"), *rows = frame_.new_block("fused"),
               *alone = frame_.new_block("alone"), *done = frame_.new_block("groups_done");
    Value* is_first = builder_.CreateICmpEQ(start, frame_.begin[0]);
    Value* is_served =
        builder_.CreateICmpULT(group, builder_.CreateSelect(is_first, group, builder_.CreateLoad(word, served_to)));
    builder_.CreateStore(builder_.CreateSelect(is_served, builder_.CreateLoad(word, served_to), group), served_to);
    Value* last = builder_.CreateUDiv(frame_.end[0], frame_.value(Param::local_size));
    BasicBlock* before = builder_.GetInsertBlock();
    builder_.CreateCondBr(is_served, done, look);

    builder_.SetInsertPoint(look);
    PHINode* next = builder_.CreatePHI(word, 2);
    frame_.value(Param::group_id) = next;
    Value* serves = builder_.CreateIsNotNull(packets_.call_inline(*fused.serves_group));
    builder_.CreateCondBr(builder_.CreateAnd(serves, builder_.CreateICmpULT(next, last)), further, found);
    builder_.SetInsertPoint(further);
    next->addIncoming(group, before);
    next->addIncoming(frame_.plus(next, builder_.getInt32(1)), further);
    builder_.CreateBr(look);

    builder_.SetInsertPoint(found);
    frame_.value(Param::group_id) = group;
    Value* left = builder_.CreateNUWMul(group, builder_.getInt32(fused.width));
    Value* right = builder_.CreateNUWMul(next, builder_.getInt32(fused.width));
    Value* lanes = builder_.getInt32(fused.packet.lanes);
    builder_.CreateCondBr(builder_.CreateICmpUGE(builder_.CreateSub(right, left), lanes), rows, alone);
    builder_.SetInsertPoint(rows);
    builder_.CreateStore(next, served_to);
    frame_.count(builder_.getInt32(0), builder_.getInt32(fused.height), builder_.getInt32(1), [&](Value* y) {
      frame_.value(Param::local_id, 1) = y;
      frame_.count(left, right, lanes, [&](Value* x) {
        // The last packet goes back over some of the one before.
        frame_.value(Param::global_id) =
            builder_.CreateBinaryIntrinsic(Intrinsic::umin, x, builder_.CreateSub(right, lanes));
        packets_.call_inline(*fused.packet.function);
      });
    });
    builder_.CreateBr(done);
    builder_.SetInsertPoint(alone);
    run_regions();
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
  }

  void run_regions() {
    const unsigned spare = frame_.plan.code[0].general.lanes - 1;
    Value* rows = builder_.CreateMul(frame_.value(Param::local_size, 1), frame_.value(Param::local_size, 2));
    Value* width = frame_.value(Param::local_size);
    if (frame_.plan.has_sub_groups) width = builder_.CreateMul(width, std::exchange(rows, builder_.getInt32(1)));
    Value* pitch = builder_.CreateAnd(frame_.plus(width, builder_.getInt32(spare)), ~spare);
    frame_.value(Param::capacity) = builder_.CreateMul(pitch, rows);

    SmallVector<BasicBlock*> starts;
    for (size_t i = 0; i < frame_.plan.code.size(); ++i) starts.push_back(frame_.new_block("region"));
    BasicBlock* done = frame_.new_block("group_done");
    const SmallVector<Kept> kept = keep_in_memory();
    builder_.CreateBr(starts[0]);
    for (const auto& [code, start] : zip(frame_.plan.code, starts)) {
      builder_.SetInsertPoint(start);
      for (const Kept& one : kept)
        *one.place = builder_.CreateLoad(one.value->getType(), one.memory, /*isVolatile=*/true);
      begin_state(code);
      Value* busy = width;
      if (code.busy_items)
        busy = builder_.CreateBinaryIntrinsic(Intrinsic::umin, width, packets_.call_inline(*code.busy_items));
      code.runs_by_column ? run_columns(code, busy, pitch) : run_items(code, busy, pitch);
      end_state(code);
      auto target = [&](unsigned number) { return number == 0 ? done : starts[number]; };
      if (code.successors.size() <= 1) {
        builder_.CreateBr(code.successors.empty() ? done : target(code.successors[0]));
        continue;
      }
      Value* next = builder_.CreateLoad(builder_.getInt32Ty(), frame_.value(Param::next_state));
      SwitchInst* choice = builder_.CreateSwitch(next, done);
      for (unsigned number : code.successors) {
        if (number != 0) choice->addCase(builder_.getInt32(number), target(number));
      }
    }
    for (const Kept& one : kept) *one.place = one.value;
    builder_.SetInsertPoint(done);
  }

  struct Kept {
    Value** place;
    Value* value;
    AllocaInst* memory;
  };

  /// What a region computes from numbers that never change would be hoisted out of the loop over groups, and be live
  /// through every other region: LLVM then takes quadratic time. So each of many regions reads such numbers anew.
  SmallVector<Kept> keep_in_memory() {
    constexpr size_t few_regions = 32;
    SmallVector<Kept> kept;
    if (frame_.plan.code.size() <= few_regions) return kept;
    auto keep = [&](Value*& place) {
      if (!isa<Instruction>(place) || place->getType()->isPointerTy()) return;
      kept.push_back({&place, place, frame_.variable(place->getType())});
      builder_.CreateStore(place, kept.back().memory);
    };
    for (size_t i = 0; i < frame_.kernel.args.size(); ++i) keep(frame_.values[i]);
    keep(frame_.value(Param::capacity));
    return kept;
  }

  Value* address(Param state, const StateSlot& slot) {
    return builder_.CreatePtrAdd(frame_.value(state), builder_.getInt64(slot.offset));
  }

  void begin_state(const RegionCode& region) {
    builder_.CreateStore(builder_.getInt32(0), frame_.value(Param::next_state));
    for (const StateSlot& slot : region.saves) {
      if (!slot.total) continue;
      builder_.CreateStore(identity(*slot.total, FixedVectorType::get(slot.type, accumulator_width)),
                           address(Param::next_state, slot));
    }
  }

  void end_state(const RegionCode& region) {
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
    Value* row = frame_.variable(zero->getType());
    Value* plane = frame_.variable(zero->getType());
    for (Value* counter : {row, plane}) builder_.CreateStore(zero, counter);
    frame_.count(zero, frame_.value(Param::capacity), pitch, [&](Value* first_index) {
      Value* y = frame_.value(Param::local_id, 1) = builder_.CreateLoad(builder_.getInt32Ty(), row);
      Value* z = frame_.value(Param::local_id, 2) = builder_.CreateLoad(builder_.getInt32Ty(), plane);
      frame_.value(Param::global_id, 1) = frame_.plus(frame_.group_origin[1], y);
      frame_.value(Param::global_id, 2) = frame_.plus(frame_.group_origin[2], z);
      packets_.run_row(code, frame_.group_origin[0], zero, width, first_index);
      Value* wraps = builder_.CreateICmpEQ(frame_.plus(y, one), frame_.value(Param::local_size, 1));
      builder_.CreateStore(builder_.CreateSelect(wraps, zero, frame_.plus(y, one)), row);
      builder_.CreateStore(frame_.plus(z, builder_.CreateZExt(wraps, z->getType())), plane);
    });
  }

  /// A tile is seldom more than one packet wide, so there the loop over y is the one worth making tight.
  void run_columns(const RegionCode& code, Value* width, Value* pitch) {
    Value* zero = builder_.getInt32(0);
    Value* height = frame_.value(Param::local_size, 1);
    frame_.count(zero, frame_.value(Param::local_size, 2), builder_.getInt32(1), [&](Value* z) {
      frame_.value(Param::local_id, 2) = z;
      frame_.value(Param::global_id, 2) = frame_.plus(frame_.group_origin[2], z);
      packets_.run_tile(code, zero, width, zero, height, [&](Value* y) {
        return builder_.CreateMul(frame_.plus(builder_.CreateMul(z, height), y), pitch);
      });
    });
  }

  EntryFrame& frame_;
  IRBuilder<>& builder_;
  PacketLoops packets_;
};

void write_remarks(const KernelInfo& kernel, Report& report) {
  report.emitted += concat("kernel ", kernel.name, ": ", kernel.simd_width > 1 ? "vectorised" : "scalar", "\n");
  for (const auto& [remark, count] : report.remarks[kernel.name])
    report.emitted += concat("  ", count, " x ", remark, "\n");
}

}  // namespace

void build_drivers(Job& job, const Isa& isa) {
  const std::vector<KernelPlan> plans = read_plans(job.module, job.binary.kernels.size());
  for (unsigned number = 0; number < plans.size(); ++number) {
    const KernelPlan& plan = plans[number];
    KernelInfo& kernel = job.binary.kernels[number];
    kernel.private_memory_size = plan.private_memory_size;
    kernel.simd_width = plan.most_lanes;
    edit_device_data<cpu::KernelCode>(kernel, [&](cpu::KernelCode& code) {
      // The host pads a group's width, but it is the height that a turned kernel pads.
      const bool may_be_flat = plan.is_turned && kernel.required_group_size[0] == 0;
      const unsigned padding = may_be_flat ? plan.code[0].general.lanes : 1;
      code.scratch_per_item = plan.has_barriers ? plan.private_memory_size * padding : 0;
      code.scratch_size = plan.has_barriers ? 0 : plan.private_memory_size * plan.most_lanes;
    });
    EntryFrame frame(job.module, kernel, plan);
    set_role(frame.entry, Role::entry);
    set_note(frame.entry, Note::kernel, number);
    if (job.options.flush_denormals) isa.set_float_mode(frame.builder, true);
    DriverBuilder driver(frame);
    driver.run_span();
    if (job.options.flush_denormals) isa.set_float_mode(frame.builder, false);
    driver.finish();
    if (job.options.emit == "remarks") write_remarks(kernel, job.report);
  }
  job.binary.global_variable_size = keep_used_globals(job.module, [](const GlobalObject& object) {
    return llvm::isa<Function>(object) && role_of(cast<Function>(object)) == Role::entry;
  });
  check_module(job.module);
}

}  // namespace cruller::jit
