#include "jit/manager/job.h"

#include "common/error.h"
#include "jit/ir/notes.h"

namespace cruller::jit {

KernelInfo& Job::kernel_of(const llvm::Function& function) const {
  const unsigned number = note(function, Note::kernel);
  if (number >= binary.kernels.size()) throw Error("the function ", function.getName().str(), " serves no kernel");
  return binary.kernels[number];
}

Remarks& Job::remarks_on(const llvm::Function& function) const {
  const bool counts = options.emit == "remarks" && (role_of(function) != Role::general || !options.optimise);
  return report.remarks[counts ? kernel_of(function).name : ""];
}

}  // namespace cruller::jit
