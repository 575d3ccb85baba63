#include "jit/ptx/versions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/passes/image_classes.h"
#include "jit/ptx/early_loads.h"
#include "jit/ptx/entries.h"
#include "jit/ptx/instructions.h"
#include "jit/ptx/loops.h"
#include "jit/ptx/textures.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// The loads whose addresses depend on a work-item's own data.
unsigned count_look_ups(Function& item) {
  SetVector<Value*> own, data;
  const auto add_users = [](SetVector<Value*>& values, size_t i) {
    values.insert(values[i]->user_begin(), values[i]->user_end());
  };
  for (unsigned d = 0; d < 3; ++d) own.insert(param(item, Param::global_id, d));
  for (size_t i = 0; i < own.size(); ++i) {
    add_users(own, i);
    if (isa<LoadInst>(own[i])) data.insert(own[i]->user_begin(), own[i]->user_end());
  }
  for (size_t i = 0; i < data.size(); ++i) add_users(data, i);
  return count_if(data, IsaPred<LoadInst>);
}

/// The GPU starts blocks more slowly than it runs short ones, and neighbours share work, so a thread of a short kernel
/// takes several work-items. Down a column, they share all that depends on x, and most of a stencil's loads.
std::array<uint32_t, 2> items_per_thread(Function& item, bool uses_rows) {
  constexpr unsigned longest_in_row = 250, longest_in_column = 600;
  // Work-items share no look-ups, and many of those wait best in threads of their own.
  constexpr unsigned many_look_ups = 8;
  if (count_look_ups(item) >= many_look_ups) return {1, 1};
  if (has_cycle(item) || item.getInstructionCount() > (uses_rows ? longest_in_column : longest_in_row)) return {1, 1};
  return uses_rows ? std::array{1U, 4U} : std::array{4U, 1U};
}

void choose_launch_shape(Function& item, const CodeOptions& options, ptx::Entry& entry) {
  const auto [across, down] = options.items_per_thread;
  const bool uses_rows = !param(item, Param::global_id, 1)->use_empty();
  entry.items_per_thread = across > 1 ? std::array{std::min(across, 8U), 1U}
                           : down > 1 ? std::array{1U, std::min(down, 8U)}
                                      : items_per_thread(item, uses_rows);
  entry.is_for_any_size |= across > 1 || down > 1;
  entry.wants_square_warps = uses_rows && is_bound_by_divergence(item);
}

ptx::Entry& add_entry(ptx::KernelCode& code, Function& item, const ptx::Entry& entry) {
  set_note(item, Note::entry, code.entries.size());
  return code.entries.emplace_back(entry);
}

void choose_versions_of(Function& general, const KernelInfo& kernel, const Job& job, ptx::KernelCode& code) {
  code.ignores_groups = !knows_its_group(general, kernel) && none_of(instructions(general), involves_neighbours);
  code.may_start_early = job.target.has(Feature::early_start);
  ptx::Entry entry;
  for (Function* version : kin_of(general)) {
    if (code.ignores_groups)
      choose_launch_shape(*version, job.options,
                          version == &general ? entry : code.entries[note(*version, Note::entry)]);
  }
  if (code.entries.empty() && (entry.items_per_thread != std::array{1U, 1U} || has_loop_that_rereads(general)))
    add_entry(code, clone_function(general, ".apart"), entry).needs_apart_memory = true;
  add_entry(code, general, entry).items_per_thread = {1, 1};
  auto& functions = general.getParent()->getFunctionList();
  functions.splice(functions.end(), functions, general.getIterator());  // The text lists them in the same order.
  // PTX has one name space for entries, its own keywords and its instructions.
  for (auto [i, each] : enumerate(code.entries))
    each.name = concat("k", note(general, Note::kernel), "_", i, "_", kernel.name);
}

ptx::KernelCode code_of(const KernelInfo& kernel) { return decode<ptx::KernelCode>(kernel.device_data, "a kernel"); }

}  // namespace

void copy_for_images(Function& item) {
  const auto is_textured = [](Function* version) { return note(*version, Note::textured) != 0; };
  constexpr ImageClass classes[] = {ImageClass::r8, ImageClass::rgba8, ImageClass::usual};
  const bool is_last_resort = !is_textured(&item) && any_of(kin_of(item), is_textured);
  specialise_for_images(item, is_last_resort ? ArrayRef<ImageClass>() : classes);
}

void keep_textured_versions(Job& job) {
  for (KernelInfo& kernel : job.binary.kernels) {
    SmallVector<Function*> copies = kin_of(*job.module.getFunction(kernel.name));
    erase(copies, job.module.getFunction(kernel.name));
    const bool has_classes = any_of(copies, [](Function* copy) { return note(*copy, Note::images); });
    edit_device_data<ptx::KernelCode>(kernel, [&](ptx::KernelCode& code) {
      for (Function* copy : copies) {
        const auto images = static_cast<ImageClass>(note(*copy, Note::images));
        const auto textures = has_classes && images == ImageClass::any ? std::nullopt : number_textures(*copy);
        if (!textures) {
          copy->eraseFromParent();
          continue;
        }
        // It is for any size, since the entry that would serve instead is slow with images.
        add_entry(
            code, *copy,
            {.name = "", .textures = *textures, .images = images, .needs_apart_memory = true, .is_for_any_size = true});
      }
    });
  }
}

void choose_versions(Job& job) {
  for (KernelInfo& kernel : job.binary.kernels) {
    Function& general = *job.module.getFunction(kernel.name);
    for (Instruction& instruction : general.getEntryBlock()) {
      if (auto* variable = dyn_cast<AllocaInst>(&instruction))
        kernel.private_memory_size +=
            variable->getAllocationSize(general.getDataLayout()).value_or(TypeSize::getZero());
    }
    edit_device_data<ptx::KernelCode>(kernel,
                                      [&](ptx::KernelCode& code) { choose_versions_of(general, kernel, job, code); });
  }
}

void assume_apart(Function& item, KernelInfo& kernel) {
  if (!code_of(kernel).entries.at(note(item, Note::entry)).needs_apart_memory) return;
  mark_unwritten_memory(item, kernel);
  if (has_cycle(item)) run_passes(item, {Stock::licm});
}

void replace_with_entry(Function& item, KernelInfo& kernel) {
  const ptx::KernelCode code = code_of(kernel);
  const ptx::Entry& described = code.entries.at(note(item, Note::entry));
  Function& entry = build_ptx_entry(item, kernel, code.ignores_groups, described);
  bind_textures(entry, described.textures.size());
  set_role(entry, Role::entry);
  set_note(entry, Note::kernel, note(item, Note::kernel));
  item.eraseFromParent();
}

void allow_early_start(Function& entry, KernelInfo& kernel) {
  forget_invariance(entry);
  await_earlier_grid(entry, kernel);
}

}  // namespace cruller::jit
