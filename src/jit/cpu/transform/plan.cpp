#include "jit/cpu/transform/plan.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "common/cpu_abi.h"
#include "common/error.h"
#include "jit/cpu/analysis/costs.h"
#include "jit/cpu/analysis/shapes.h"
#include "jit/cpu/primitives/collectives.h"
#include "jit/cpu/transform/sub_groups.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr unsigned general_lanes = 8, most_lanes = 32;

/// Why the vectoriser cannot take it, or nothing if it can.
std::string obstacle_to_vectorising(Function& region) {
  for (Instruction& instruction : instructions(region)) {
    Type* type = isa<StoreInst>(instruction) ? getLoadStoreType(&instruction) : instruction.getType();
    const bool is_pair =
        isa<AtomicCmpXchgInst, IntrinsicInst>(instruction) && all_of(instruction.users(), IsaPred<ExtractValueInst>);
    if (type->isAggregateType() && !is_pair)
      return concat("it has a `", instruction.getOpcodeName(), "` of a whole struct or array");
    if (type->isVectorTy() && type->isPtrOrPtrVectorTy()) return "it has a vector of pointers";
    if (isa<IndirectBrInst>(instruction)) return "it has a computed goto";
  }
  return {};
}

bool should_vectorise(Function& item, Job& job) {
  const bool must = note(item, Note::has_sub_groups);
  const std::string obstacle =
      job.options.vectorise || must ? obstacle_to_vectorising(item) : "-cruller-scalar asks for that";
  if (obstacle.empty()) return true;
  const std::string& name = job.kernel_of(item).name;
  if (must) throw cruller::Error("the kernel ", name, " cannot have sub-groups, since ", obstacle);
  job.report.log += concat("note: the kernel ", name, " runs one work-item at a time, since ", obstacle, "\n");
  return false;
}

void survey_kernel(Function& item, Job& job) {
  KernelInfo& kernel = job.kernel_of(item);
  const SmallVector<Function*> versions = kin_of(item);
  const bool has_barriers = synchronises(item);
  const bool ignores_groups = !has_barriers && !knows_its_group(item, kernel) && !note(item, Note::has_sub_groups);
  edit_device_data<cpu::KernelCode>(kernel, [&](cpu::KernelCode& code) {
    code.ignores_groups = ignores_groups;
    code.cost = estimate_cost(*versions[versions.size() > 1 ? 1 : 0]);  // An image's likeliest class.
  });
  const unsigned widest = likely_row_length(item, kernel, ignores_groups);
  // A packet stays within its group, so it would have one active lane.
  const bool is_alone = !ignores_groups && !note(item, Note::has_sub_groups) &&
                        all_of(kernel.required_group_size, [](uint32_t size) { return size == 1; });
  const bool vectorises = !is_alone && should_vectorise(item, job);
  for (Function* version : versions) {
    if (version != &item && (!vectorises || !obstacle_to_vectorising(*version).empty())) {
      version->eraseFromParent();
      continue;
    }
    set_note(*version, Note::has_barriers, has_barriers);
    set_note(*version, Note::ignores_groups, ignores_groups);
    set_note(*version, Note::widest, widest);
    set_note(*version, Note::scalar, !vectorises);
  }
}

unsigned lanes_for(Function& packet, const Job& job) {
  if (note(packet, Note::scalar)) return 1;
  if (note(packet, Note::has_sub_groups)) return job.kernel_of(packet).sub_group_size;
  if (role_of(packet) == Role::general) return general_lanes;
  if (job.options.lanes) return std::clamp(bit_floor(job.options.lanes), general_lanes, most_lanes);
  return std::min(choose_lanes(packet, job.target), note(packet, Note::widest));
}

void spread_ids(Function& region, unsigned lanes) {
  IRBuilder<> builder(&region.front().front());
  Value* lane = lane_offset(builder, builder.getInt32Ty(), Shape::strided(lanes, 1).offsets);
  for (Param which : {Param::global_id, Param::local_id, Param::index}) {
    Argument* first = param(region, which);
    if (first->use_empty()) continue;
    Value* id = builder.CreateAdd(first, lane, "", true, true);
    first->replaceUsesWithIf(id, [&](Use& use) { return use.getUser() != id; });
  }
}

/// With no barrier, only a packet's work-items are alive at once, so only they need places in scratch.
void share_scratch_among(Function& packet, unsigned lanes) {
  if (note(packet, Note::has_barriers)) return;
  Type* word = Type::getInt32Ty(packet.getContext());
  param(packet, Param::capacity)->replaceAllUsesWith(ConstantInt::get(word, lanes));
  param(packet, Param::index)->replaceAllUsesWith(ConstantInt::get(word, 0));
}

}  // namespace

void survey_kernels(Job& job) {
  for (const KernelInfo& kernel : job.binary.kernels) survey_kernel(*job.module.getFunction(kernel.name), job);
}

void make_packets(Job& job) {
  const SmallVector<Function*> regions = functions_with(job.module, Role::item);
  DenseSet<unsigned> kernels_with_copies;
  for (Function* region : regions) {
    if (note(*region, Note::images)) kernels_with_copies.insert(note(*region, Note::kernel));
  }
  for (Function* region : regions) {
    // A scan takes its work-items in order.
    if (!calls_to(*region, scan_name).empty()) set_note(*region, Note::by_column, false);
    set_role(*region, note(*region, Note::images) ? Role::fast : Role::general);
    if (job.options.optimise && !note(*region, Note::scalar) &&
        !kernels_with_copies.contains(note(*region, Note::kernel)))
      set_role(clone_function(*region, ".fast"), Role::fast);
  }
}

void spread_over_lanes(Function& packet, Job& job) {
  const unsigned lanes = lanes_for(packet, job);
  set_note(packet, Note::lanes, lanes);
  if (role_of(packet) == Role::fast)
    ++job.remarks_on(packet)[concat("region that runs ", lanes, " work-items in step")];
  if (lanes == 1) {
    expand_collectives(packet);
  } else {
    spread_ids(packet, lanes);
    place_sub_group(packet);
  }
  share_scratch_among(packet, lanes);
}

}  // namespace cruller::jit
