#include "runtime/variants/program_variants.h"

#include <algorithm>

#include "runtime/variants/background.h"

namespace cruller::variants {

Ref<ProgramVariants> ProgramVariants::make(Device& device, std::shared_ptr<const ProgramBinary> general,
                                           std::vector<cache::Entry> stored,
                                           std::shared_ptr<const wire::Request> request) {
  if (!general->seed) return nullptr;
  auto variants = make_ref<ProgramVariants>();
  variants->source_ = make_ref<Source>(device, std::move(general), std::move(request));
  variants->stored_ = std::move(stored);
  return variants;
}

Ref<KernelVariants> ProgramVariants::of_kernel(uint32_t index) {
  std::unique_lock lock(variants_mutex());
  if (const auto known = kernels_.find(index); known != kernels_.end()) return known->second;
  lock.unlock();

  const KernelInfo& kernel = source_->general().kernels[index];
  const KernelSeed* seed = source_->general().seed->find(kernel.name);
  // A binary may come from anywhere.
  const auto is_sound = [&](const Watch& watch) { return has_subject(kernel, watch.subject); };
  const bool has_variants =
      seed && seed->watches.size() <= most_watches && std::ranges::all_of(seed->watches, is_sound);
  const Ref<KernelVariants> made = has_variants ? make_ref<KernelVariants>(source_, kernel, *seed, stored_) : nullptr;

  const std::lock_guard again(variants_mutex());
  return kernels_.try_emplace(index, made).first->second;
}

}  // namespace cruller::variants
