#include "runtime/variants/source.h"

#include <algorithm>

#include "common/facts.h"
#include "common/text.h"

namespace cruller::variants {
namespace {

/// A launch is checked and laid out for the general kernel.
bool takes_same_launch(const KernelInfo& variant, const KernelInfo& general) {
  const auto lies_alike = [](const KernelArg& a, const KernelArg& b) {
    return a.kind == b.kind && a.offset == b.offset && a.size == b.size;
  };
  return variant.name == general.name && variant.arg_block_size == general.arg_block_size &&
         variant.local_memory_size <= general.local_memory_size &&
         std::ranges::equal(variant.args, general.args, lies_alike);
}

}  // namespace

Ref<Module> Source::load(const cache::Entry& entry) const {
  return load(entry.binary_of(entry.unpack_product()), entry.facts());
}

Ref<Module> Source::load(ProgramBinary binary, std::string_view facts) const {
  if (binary.kernels.empty()) return nullptr;
  const auto general = std::ranges::find(general_->kernels, kernel_of_facts(facts), &KernelInfo::name);
  if (binary.target != general_->target || !takes_same_launch(binary.kernels[0], *general))
    throw Error("it does not fit its program");
  Ref<Module> module = device_.load(std::make_shared<const ProgramBinary>(std::move(binary)));
  module->facts = facts;
  return module;
}

Ref<Module> Source::build(const std::string& facts) {
  const auto attempt = [&] {
    return build::build_variant({regained_ ? *regained_ : parent().seed, general_->target}, facts);
  };
  build::Result result = attempt();
  if (result.status != build::Status::ok && request_) {
    // The compiler or a header may have changed since the bundle was made, and then this is another program.
    std::optional<Seed> seed = build::rebuild_program(*std::exchange(request_, nullptr)).binary.seed;
    if (seed && seed->id == parent().seed.id) {
      regained_ = std::move(seed);
      result = attempt();
    }
  }
  if (result.status != build::Status::ok) throw Error(trim(result.log));
  return load(std::move(result.binary), facts);
}

}  // namespace cruller::variants
