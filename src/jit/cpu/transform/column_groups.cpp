#include "jit/cpu/transform/column_groups.h"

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

}  // namespace

unsigned turn_column_group(Function& item, Job& job) {
  const auto [width, height, depth] = job.kernel_of(item).required_group_size;
  if (width != 1 || height < 4 || note(item, Note::scalar) || note(item, Note::has_sub_groups) ||
      note(item, Note::ignores_groups))
    return 0;
  for (unsigned x = 0; x < static_cast<unsigned>(Param::work_dim); x += 3)
    exchange(*param(item, Param{x}, 0), *param(item, Param{x}, 1));
  set_note(item, Note::turned, true);
  set_note(item, Note::widest, std::clamp(bit_floor(height), 8U, 32U));
  return 1;
}

}  // namespace cruller::jit
