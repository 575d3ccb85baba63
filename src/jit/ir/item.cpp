#include "jit/ir/item.h"

#include "common/memory_limits.h"

namespace cruller::jit {

using namespace llvm;

uint64_t room_to_align(Align alignment) {
  return std::max<uint64_t>(alignment.value(), group_memory_alignment) - group_memory_alignment;
}

Value* align_further(IRBuilderBase& builder, Value* place, Align alignment) {
  if (room_to_align(alignment) == 0) return place;
  Value* address = builder.CreatePtrToInt(place, builder.getInt64Ty());
  return builder.CreatePtrAdd(place, builder.CreateAnd(builder.CreateNeg(address), alignment.value() - 1));
}

bool is_image(const Argument& parameter) {
  return parameter.getParent()->getAttributes().hasParamAttr(parameter.getArgNo(), image_attribute);
}

bool knows_its_group(Function& item, const KernelInfo& kernel) {
  for (Param which : {Param::local_id, Param::group_id, Param::local_size}) {
    for (unsigned d = 0; d < 3; ++d) {
      if (!param(item, which, d)->use_empty()) return true;
    }
  }
  return kernel.local_memory_size != 0 ||
         any_of(kernel.args, [](const KernelArg& arg) { return arg.kind == ArgKind::local; });
}

}  // namespace cruller::jit
