#include "jit/ptx/versions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/passes/image_classes.h"
#include "jit/passes/item_function.h"
#include "jit/passes/optimise.h"
#include "jit/ptx/byte_extremes.h"
#include "jit/ptx/byte_runs.h"
#include "jit/ptx/early_loads.h"
#include "jit/ptx/entries.h"
#include "jit/ptx/instructions.h"
#include "jit/ptx/loops.h"
#include "jit/ptx/neighbours.h"
#include "jit/ptx/textures.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// The GPU starts blocks more slowly than it runs short ones, and neighbours share work, so a thread of a short kernel
/// takes several work-items. Down a column, they share all that depends on x, and most of a stencil's loads.
std::array<uint32_t, 2> items_per_thread(Function& item, bool uses_rows) {
  constexpr unsigned longest_in_row = 250, longest_in_column = 600;
  if (has_cycle(item) || item.getInstructionCount() > (uses_rows ? longest_in_column : longest_in_row)) return {1, 1};
  return uses_rows ? std::array{1U, 4U} : std::array{4U, 1U};
}

class VersionBuilder {
 public:
  VersionBuilder(Function& general, const KernelInfo& kernel, size_t number, const Target& target,
                 const CodeOptions& options)
      : kernel_(kernel), forced_(options.items_per_thread), number_(number), is_sm_90_(target.name == "sm_90") {
    code_.ignores_groups = !knows_its_group(general, kernel) && none_of(instructions(general), involves_neighbours);
    code_.may_start_early = is_sm_90_;
  }

  /// A version for some images, which also takes its arguments to be apart.
  void add_special(Function& item, ImageClass images) {
    if (const auto textures = number_textures(item)) {
      prepare(item);
      ptx::Entry entry = describe(item);
      entry.is_for_any_size = true;  // The entry that would serve instead is slow with images.
      entry.images = images;
      entry.textures = *textures;
      add_for_apart_memory(item, entry);
    }
    item.eraseFromParent();
  }

  ptx::KernelCode finish(Function& general, bool has_special) {
    prepare(general);
    ptx::Entry entry = describe(general);
    if (!has_special && (entry.items_per_thread != std::array{1U, 1U} || has_loop_that_rereads(general))) {
      Function& copy = clone_function(general, ".apart");
      add_for_apart_memory(copy, entry);
      copy.eraseFromParent();
    }
    entry.items_per_thread = {1, 1};
    add(general, entry);
    general.eraseFromParent();
    return std::move(code_);
  }

 private:
  void prepare(Function& item) const {
    if (is_sm_90_) pack_byte_extremes(item);
    run_passes(item, {Stock::scalarise, Stock::instcombine});
  }

  ptx::Entry describe(Function& item) const {
    ptx::Entry entry;
    if (!code_.ignores_groups) return entry;
    const bool uses_rows = !param(item, Param::global_id, 1)->use_empty();
    entry.items_per_thread = forced_[0] > 1   ? std::array{std::min(forced_[0], 8U), 1U}
                             : forced_[1] > 1 ? std::array{1U, std::min(forced_[1], 8U)}
                                              : items_per_thread(item, uses_rows);
    entry.is_for_any_size = forced_[0] > 1 || forced_[1] > 1;
    entry.wants_square_warps = uses_rows && is_bound_by_divergence(item);
    return entry;
  }

  void add_for_apart_memory(Function& item, ptx::Entry entry) {
    entry.needs_apart_memory = true;
    mark_unwritten_memory(item, kernel_);
    if (has_cycle(item)) run_passes(item, {Stock::licm});
    add(item, entry);
  }

  void add(Function& item, ptx::Entry entry) {
    // PTX has one name space for entries, its own keywords and its instructions.
    entry.name = concat("k", number_, "_", code_.entries.size(), "_", kernel_.name);
    unroll_short_loops(item);
    Function& function = build_ptx_entry(item, kernel_, code_.ignores_groups, entry);
    bind_textures(function, entry.textures.size());
    using enum Stock;
    run_passes(function, {sroa, early_cse, instcombine, simplify_cfg, infer_alignment});
    unify_forms(function);
    relate_neighbours(function);
    run_passes(function, {early_cse});
    hoist_loads(function);
    run_passes(function, {early_cse});
    load_byte_runs_as_words(function);
    run_passes(function, {instsimplify, adce});
    if (code_.may_start_early) {
      forget_invariance(function);
      await_earlier_grid(function, kernel_);
    }
    code_.entries.push_back(std::move(entry));
  }

  const KernelInfo& kernel_;
  std::array<unsigned, 2> forced_;
  size_t number_;

  bool is_sm_90_;
  ptx::KernelCode code_;
};

}  // namespace

void copy_for_images(Function& item) {
  Function* textured = split_off_textures(item);
  specialise_for_images(textured ? *textured : item, {ImageClass::r8, ImageClass::rgba8, ImageClass::usual});
  if (textured) specialise_for_images(item, {});
}

ptx::KernelCode build_ptx_versions(Function& item, const KernelInfo& kernel, size_t number, const Target& target,
                                   const CodeOptions& options) {
  VersionBuilder builder(item, kernel, number, target, options);
  Function* textured = textured_copy(item);
  auto special = image_specialisations(textured ? *textured : item);
  if (textured && special.empty()) {
    special.emplace_back(textured, ImageClass::any);
  } else if (textured) {
    textured->eraseFromParent();
  }
  for (const auto& [copy, images] : special) builder.add_special(*copy, images);
  return builder.finish(item, !special.empty());
}

}  // namespace cruller::jit
