#include "jit/cpu/transform/column_groups.h"

#include <llvm/IR/InstIterator.h>

#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

void exchange(Argument& a, Argument& b) {
  const SmallVector<Use*> uses_of_a(make_pointer_range(a.uses()));
  b.replaceAllUsesWith(&a);
  for (Use* use : uses_of_a) use->set(&b);
  const Attribute range_of_a = a.getAttribute(Attribute::Range), range_of_b = b.getAttribute(Attribute::Range);
  a.addAttr(range_of_b);
  b.addAttr(range_of_a);
}

/// Work-items that cannot tell their x all do the same, so nobody launches more than one across. If somebody does, the
/// turned kernel is still right, unless a collective follows their order. Its rows take more scratch memory, though.
bool is_surely_column(Function& item) {
  const auto uses = [&](unsigned d) {
    return !param(item, Param::local_id, d)->use_empty() || !param(item, Param::global_id, d)->use_empty();
  };
  const auto forbids = [](Instruction& step) {
    return isa<AllocaInst>(step) || is_call_to(step, "__cruller_group_scan") ||
           is_call_to(step, "__cruller_group_reduce");
  };
  return !uses(0) && uses(1) && none_of(instructions(item), forbids);
}

}  // namespace

unsigned turn_column_group(Function& item, Job& job) {
  const auto [width, height, depth] = job.kernel_of(item).required_group_size;
  if (note(item, Note::scalar) || note(item, Note::has_sub_groups) || note(item, Note::ignores_groups)) return 0;
  // The copies for classes of image share an entry, so they must all agree.
  if (width == 0 ? kin_of(item).size() > 1 || !is_surely_column(item) : width != 1 || height < 4) return 0;
  for (unsigned x = 0; x < static_cast<unsigned>(Param::work_dim); x += 3)
    exchange(*param(item, Param{x}, 0), *param(item, Param{x}, 1));
  set_note(item, Note::turned, true);
  set_note(item, Note::widest, height == 0 ? 16 : std::clamp(bit_floor(height), 8U, 32U));
  return 1;
}

}  // namespace cruller::jit
