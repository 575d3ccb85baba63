#include "jit/cpu/emit/kernel_plan.h"

#include "jit/ir/notes.h"

namespace cruller::jit {

std::vector<KernelPlan> read_plans(llvm::Module& module, size_t kernels) {
  std::vector<KernelPlan> plans(kernels);
  for (llvm::Function* function : functions_with(module, {Role::fast, Role::general, Role::busy})) {
    const auto noted = [&](Note which) { return note(*function, which); };
    KernelPlan& plan = plans.at(noted(Note::kernel));
    if (const auto size = note_list(*function, Note::fused); !size.empty()) {
      plan.fused.width = size[0];
      plan.fused.height = size[1];
      if (role_of(*function) == Role::busy) plan.fused.serves_group = function;
      if (role_of(*function) == Role::fast) plan.fused.packet = {function, noted(Note::lanes)};
      continue;
    }
    plan.code.resize(std::max<size_t>(plan.code.size(), noted(Note::region) + 1));
    RegionCode& code = plan.code[noted(Note::region)];
    plan.private_memory_size = std::max<uint64_t>(plan.private_memory_size, noted(Note::scratch));
    plan.most_lanes = std::max(plan.most_lanes, noted(Note::lanes));
    const PacketFunction packet{function, noted(Note::lanes), static_cast<cpu::ImageClass>(noted(Note::images))};
    if (role_of(*function) == Role::busy) {
      code.busy_items = function;
    } else if (role_of(*function) == Role::fast) {
      code.fast.insert(std::ranges::upper_bound(code.fast, packet.images, {}, &PacketFunction::images), packet);
    } else {
      code.general = packet;
      code.saves = saves_of(*function);
      code.successors = note_list(*function, Note::successors);
      plan.state_size = std::max<uint64_t>(plan.state_size, noted(Note::state_size));
      plan.tallies = tallies_of(*function);
      plan.has_barriers = noted(Note::has_barriers);
      plan.ignores_groups = noted(Note::ignores_groups);
      plan.is_turned = noted(Note::turned);
      plan.has_sub_groups = noted(Note::has_sub_groups);
    }
  }
  for (KernelPlan& plan : plans) {
    for (RegionCode& code : plan.code)
      code.runs_by_column = code.fast.size() == 1 && note(*code.fast[0].function, Note::by_column) &&
                            code.fast[0].images == cpu::ImageClass::any;
  }
  return plans;
}

}  // namespace cruller::jit
