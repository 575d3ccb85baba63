#include "cuda/cuda_module.h"

#include "common/serial.h"
#include "cuda/cubin.h"

namespace cruller::cuda {

namespace {

void check_textures(const ptx::Entry& entry, const KernelInfo& kernel) {
  const auto is = [&](uint32_t arg, ArgKind kind) { return arg < kernel.args.size() && kernel.args[arg].kind == kind; };
  for (const ptx::Texture& texture : entry.textures) {
    if (!is(texture.image, ArgKind::image) || (texture.sampler_is_argument && !is(texture.sampler, ArgKind::sampler)))
      throw Error("the kernel ", kernel.name, " has a texture that is none of its arguments");
  }
}

}  // namespace

CudaModule::CudaModule(const Card& card, std::shared_ptr<const ProgramBinary> given)
    : Module(std::move(given)), card_(card) {
  if (binary().kernels.empty()) return;
  const Current current(card.context());
  CUmodule loaded = nullptr;
  check(driver().cuModuleLoadData(&loaded, cubin_of(binary(), card).data()), "load the program");
  std::unique_ptr<CUmod_st, CUresult (*)(CUmodule)> owner(loaded, driver().cuModuleUnload);
  for (const KernelInfo& info : binary().kernels) {
    Kernel& kernel = kernels_.emplace_back(Kernel{decode<ptx::KernelCode>(info.device_data, "a kernel"), {}});
    const std::vector<ptx::Entry>& entries = kernel.code.entries;
    if (entries.empty()) throw Error("the kernel ", info.name, " has no code");
    kernel.launchers = std::make_unique<Launcher[]>(entries.size());
    for (size_t i = 0; i < entries.size(); ++i) {
      check_textures(entries[i], info);
      check(driver().cuModuleGetFunction(&kernel.launchers[i].function, loaded, entries[i].name.c_str()),
            "find a kernel");
    }
  }
  handle_ = owner.release();
}

CudaModule::~CudaModule() {
  if (!handle_) return;
  const Current current(card_.context());
  kernels_.clear();
  driver().cuModuleUnload(handle_);
}

}  // namespace cruller::cuda
