#include "api/large_buffers.h"

#include <sys/mman.h>

#include <algorithm>

#include "common/image_facts.h"
#include "common/serial.h"
#include "runtime/system.h"

namespace cruller::api {
namespace {

/// msync says so of any page, and does nothing more with MS_ASYNC.
bool is_mapped(uintptr_t address) {
  return msync(reinterpret_cast<void*>(address - address % host_page_size()), 1, MS_ASYNC) == 0;
}

}  // namespace

bool may_be_large(const void* address) {
  const auto at = reinterpret_cast<uintptr_t>(address);
  return is_mapped(at + largest_allocation) || is_mapped(at - largest_allocation);
}

LargeBuild::LargeBuild(Device& device, const build::Result& first, std::function<build::Result()> rebuild)
    : device_(device), headers_(encode(first.entry.lookups)), rebuild_(std::move(rebuild)) {}

void LargeBuild::widen(Launch& launch) {
  const KernelInfo& kernel = launch.kernel();
  if (kernel.args.empty() || (kernel.args[0].type_qualifiers & takes_large_buffers)) return;
  const auto need = [&](bool holds, std::string_view why_not) {
    require(holds, CL_INVALID_OPERATION, "kernel ", kernel.name,
            " gets 2 GiB or more, and cannot be built again for that: ", why_not, "; build it with ",
            large_buffers_option);
  };
  const std::lock_guard lock(mutex_);
  if (!module_) {
    need(bool(rebuild_), "it came as a binary");
    need(launch.module->binary().global_variable_size == 0, "its program has variables");
    build::Result result = rebuild_();
    need(result.status == build::Status::ok, result.log);
    need(encode(result.entry.lookups) == headers_, "its headers have changed");
    module_ = device_.load(std::make_shared<const ProgramBinary>(std::move(result.binary)));
  }
  const std::vector<KernelInfo>& kernels = module_->binary().kernels;
  const auto same = std::ranges::find(kernels, kernel.name, &KernelInfo::name);
  need(same != kernels.end() && same->local_memory_size == kernel.local_memory_size, "it came out differently");
  launch.kernel_index = same - kernels.begin();
  launch.module = module_;
}

}  // namespace cruller::api
