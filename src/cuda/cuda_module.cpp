#include "cuda/cuda_module.h"

#include "common/serial.h"
#include "cuda/cubin.h"

namespace cruller::cuda {

CudaModule::CudaModule(const Card& card, std::shared_ptr<const ProgramBinary> given)
    : Module(std::move(given)), card_(card) {
  if (binary().kernels.empty()) return;
  const Current current(card.context());
  CUmodule loaded = nullptr;
  check(driver().cuModuleLoadData(&loaded, cubin_of(binary(), card).data()), "load the program");
  std::unique_ptr<CUmod_st, CUresult (*)(CUmodule)> owner(loaded, driver().cuModuleUnload);
  for (const KernelInfo& info : binary().kernels) {
    Kernel& kernel = kernels_.emplace_back(Kernel{decode<ptx::KernelCode>(info.device_data, "a kernel"), {}});
    for (const ptx::Entry& entry : kernel.code.entries) {
      check(driver().cuModuleGetFunction(&kernel.functions.emplace_back(), loaded, entry.name.c_str()),
            "find a kernel");
    }
    if (kernel.functions.empty()) throw Error("the kernel ", info.name, " has no code");
  }
  handle_ = owner.release();
}

CudaModule::~CudaModule() {
  if (!handle_) return;
  const Current current(card_.context());
  driver().cuModuleUnload(handle_);
}

}  // namespace cruller::cuda
