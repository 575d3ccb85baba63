#pragma once

#include "jit/manager/job.h"

namespace llvm {
class TargetMachine;
}

namespace cruller::jit {

/// Whether `make_item_function` replaces calls to this built-in function.
bool is_item_query(std::string_view base_name);

/// Makes the module one for `machine`, and replaces each kernel with an item function (ir/item.h) of the same name,
/// whose `local` variables are laid out.
void make_item_functions(Job& job, const llvm::TargetMachine& machine);

}  // namespace cruller::jit
