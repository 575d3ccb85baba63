#include "jit/cpu/transform/sub_groups.h"

#include <llvm/IR/IRBuilder.h>

#include "common/error.h"
#include "jit/cpu/primitives/names.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr unsigned default_sub_group_size = 16;
constexpr std::string_view width_name = "__cruller_sub_group_width";
constexpr std::string_view place_name = "__cruller_place_in_group";
constexpr std::string_view start_name = "__cruller_sub_group_start";

void unfold_ids(Function& item) {
  SmallVector<std::pair<Use*, unsigned>> uses;
  for (unsigned id = 0; id < 6; ++id) {
    for (Use& use : param(item, id < 3 ? Param::local_id : Param::global_id, id % 3)->uses())
      uses.emplace_back(&use, id);
  }
  IRBuilder<> builder(&*item.front().getFirstNonPHIOrDbgOrAlloca());
  Value* row = builder.CreateUDiv(param(item, Param::local_id), param(item, Param::local_size));
  Value* before_row = builder.CreateMul(row, param(item, Param::local_size));
  Value* z = builder.CreateUDiv(row, param(item, Param::local_size, 1));
  Value* y = builder.CreateSub(row, builder.CreateMul(z, param(item, Param::local_size, 1)));
  Value* const ids[] = {builder.CreateSub(param(item, Param::local_id), before_row),
                        y,
                        z,
                        builder.CreateSub(param(item, Param::global_id), before_row),
                        builder.CreateAdd(param(item, Param::global_id, 1), y),
                        builder.CreateAdd(param(item, Param::global_id, 2), z)};
  for (const auto& [use, id] : uses) use->set(ids[id]);
}

}  // namespace

bool is_sub_group_primitive(std::string_view name) {
  return is_contained({shuffle_name, ballot_name, width_name, place_name, start_name}, name);
}

void prepare_sub_groups(Function& item, KernelInfo& kernel) {
  const unsigned size = kernel.sub_group_size =
      kernel.required_sub_group_size ? kernel.required_sub_group_size : default_sub_group_size;
  if (!is_contained({8U, 16U, 32U}, size)) {
    throw cruller::Error("the kernel ", kernel.name, " asks for sub-groups of ", size,
                         "; this device has 8, 16 and 32");
  }
  replace_calls(item, width_name, ConstantInt::get(Type::getInt32Ty(item.getContext()), size));
  if (calls_to(item, place_name).empty() && calls_to(item, shuffle_name).empty() && calls_to(item, ballot_name).empty())
    return;
  set_note(item, Note::has_sub_groups, true);
  if (kernel.required_group_size[1] * kernel.required_group_size[2] != 1) unfold_ids(item);
  replace_calls(item, place_name, param(item, Param::local_id));
}

void place_sub_group(Function& region) { replace_calls(region, start_name, param(region, Param::local_id)); }

}  // namespace cruller::jit
