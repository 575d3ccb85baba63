#include "jit/cpu/plan.h"

#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/cpu/bounded_loops.h"
#include "jit/cpu/busy_items.h"
#include "jit/cpu/costs.h"
#include "jit/cpu/far_accesses.h"
#include "jit/cpu/sub_groups.h"
#include "jit/cpu/vector_types.h"
#include "jit/cpu/vectorise/guards.h"
#include "jit/cpu/vectorise/pairs.h"
#include "jit/cpu/vectorise/vectorise.h"
#include "jit/passes/item_function.h"
#include "jit/passes/optimise.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr unsigned general_lanes = 8;

class Planner {
 public:
  Planner(const Target& target, const CodeOptions& options, KernelInfo& kernel, cpu::KernelCode& code, Report& report)
      : target_(target), options_(options), kernel_(kernel), code_(code), report_(report) {}

  KernelPlan plan(Function& item) {
    has_barriers_ = synchronises(item);
    plan_.has_sub_groups = uses_sub_groups(item);
    plan_.ignores_groups = code_.ignores_groups =
        !knows_its_group(item, kernel_) && !has_barriers_ && !plan_.has_sub_groups;
    plan_.flushes_denormals = options_.flush_denormals;
    const auto special = image_specialisations(item);
    code_.cost = estimate_cost(special.empty() ? item : *special[0].first);
    widest_ = likely_row_length(item, kernel_, plan_.ignores_groups);
    split_pairs(item);
    const bool vectorises = should_vectorise(item);

    if (vectorises && special.empty()) plan_.tallies = redirect_to_tallies(item);
    Scratch scratch;
    prepare(item, scratch, vectorises);
    const auto most_rows = vectorises ? most_rows_at_once(item) : std::nullopt;
    const bool crosses_rows = most_rows.has_value();
    if (crosses_rows) widest_ = std::min(widest_, *most_rows);
    const bool is_tiled = (has_barriers_ || crosses_rows) && !plan_.has_sub_groups &&
                          param(item, Param::printf_buffer)->use_empty() && uses_rows(item);
    plan_.regions = split_at_barriers(item, scratch);
    kernel_.private_memory_size = scratch.size_per_item();
    for (const Region& region : plan_.regions.list) {
      RegionCode& code = plan_.code.emplace_back();
      if (!vectorises) {
        code.general = scalar(*region.function);
        continue;
      }
      if (has_barriers_) run_passes(*region.function, {Stock::simplify_cfg, Stock::instcombine});
      if (!plan_.ignores_groups && !plan_.has_sub_groups && special.empty())
        code.busy_items = count_busy_items(*region.function);
      if (special.empty() && options_.optimise) {
        Function& copy = clone_function(*region.function, ".fast");
        if (const unsigned walks = crosses_rows ? unroll_row_walks(copy) : 0)
          remarks_["loop along a row that is unrolled"] += walks;
        if (crosses_rows && is_tiled && !has_barriers_) mark_transposing_accesses(copy);
        code.fast.push_back(fast(copy, ImageClass::any));
      }
      code.runs_by_column = is_tiled && code.fast.size() == 1 && calls_to(*region.function, scan_name).empty();
      Remarks unreported;
      code.general =
          packet(*region.function, {plan_.has_sub_groups ? kernel_.sub_group_size : general_lanes, true, Isa(target_)},
                 options_.optimise ? unreported : remarks_);
    }
    for (const auto& [function, images] : special) {
      split_pairs(*function);
      if (!vectorises || !obstacle_to_vectorising(*function).empty()) {
        function->eraseFromParent();
        continue;
      }
      Scratch own;
      prepare(*function, own, true);
      kernel_.private_memory_size = std::max(kernel_.private_memory_size, own.size_per_item());
      plan_.code[0].fast.push_back(fast(*function, images));
    }
    (has_barriers_ ? code_.scratch_per_item : code_.scratch_size) =
        kernel_.private_memory_size * (has_barriers_ ? 1 : kernel_.simd_width);
    if (options_.emit == "remarks") write_remarks();
    return std::move(plan_);
  }

 private:
  bool should_vectorise(Function& item) {
    const std::string obstacle =
        options_.vectorise || plan_.has_sub_groups ? obstacle_to_vectorising(item) : "-cruller-scalar asks for that";
    if (!obstacle.empty() && plan_.has_sub_groups)
      throw cruller::Error("the kernel ", kernel_.name, " cannot have sub-groups, since ", obstacle);
    if (!obstacle.empty())
      report_.log += concat("note: the kernel ", kernel_.name, " runs one work-item at a time, since ", obstacle, "\n");
    return obstacle.empty();
  }

  static void prepare(Function& item, Scratch& scratch, bool vectorises) {
    if (vectorises) {
      unroll_bounded_loops(item);
      choose_vector_types(item);
    }
    move_private_variables(item, scratch);
  }

  /// With no barrier, only a packet's work-items are alive at once, so only they need places in scratch.
  void share_scratch_among(Function& region, unsigned lanes) const {
    if (has_barriers_) return;
    IRBuilder<> builder(&region.front().front());
    param(region, Param::capacity)->replaceAllUsesWith(builder.getInt32(lanes));
    param(region, Param::index)->replaceAllUsesWith(builder.getInt32(0));
  }

  PacketFunction scalar(Function& region) const {
    share_scratch_among(region, 1);
    expand_collectives(region);
    return {&region};
  }

  PacketFunction fast(Function& region, ImageClass images) {
    const unsigned lanes = plan_.has_sub_groups ? kernel_.sub_group_size
                           : options_.lanes     ? std::clamp(bit_floor(options_.lanes), general_lanes, 32U)
                                                : std::min(choose_lanes(region, Isa(target_)), widest_);
    remarks_[concat("region that runs ", lanes, " work-items in step")]++;
    PacketFunction result = packet(region, {lanes, false, Isa(target_)}, remarks_);
    result.images = images;
    return result;
  }

  PacketFunction packet(Function& region, const PacketOptions& options, Remarks& remarks) {
    kernel_.simd_width = std::max(kernel_.simd_width, options.lanes);
    spread_ids(region, options.lanes);
    place_sub_group(region);
    share_scratch_among(region, options.lanes);
    if (const unsigned assumed = options.may_be_partial ? 0 : assume_interior(region, options.lanes)) {
      remarks["check, clamp or division that is made once for all lanes"] += assumed;
      run_passes(region, {Stock::instsimplify, Stock::early_cse, Stock::adce, Stock::simplify_cfg});
    }
    return {&vectorise(region, options, remarks), options.lanes};
  }

  void write_remarks() {
    report_.emitted += concat("kernel ", kernel_.name, ": ", kernel_.simd_width > 1 ? "vectorised" : "scalar", "\n");
    for (const auto& [remark, count] : remarks_) report_.emitted += concat("  ", count, " x ", remark, "\n");
  }

  const Target& target_;
  const CodeOptions& options_;
  KernelInfo& kernel_;
  cpu::KernelCode& code_;
  Report& report_;
  KernelPlan plan_;
  Remarks remarks_;
  bool has_barriers_ = false;
  unsigned widest_ = 0;
};

}  // namespace

SmallVector<ImageClass> image_classes_worth_code(Function& item) {
  if (synchronises(item)) return {};
  return {ImageClass::r8, ImageClass::rgba8, ImageClass::usual};
}

KernelPlan plan_kernel(Function& item, const Target& target, const CodeOptions& options, KernelInfo& kernel,
                       cpu::KernelCode& code, Report& report) {
  return Planner(target, options, kernel, code, report).plan(item);
}

}  // namespace cruller::jit
