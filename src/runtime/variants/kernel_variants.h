// One kernel's variants: which of them a launch takes, and which to make next.
//
//   counting --> asked --> on_trial --> in_use        What is stored starts as in_use.
//                  |          |
//                  +----------+-------> out           It failed to build, or was no faster.
#pragma once

#include "runtime/variants/policy.h"
#include "runtime/variants/signature.h"
#include "runtime/variants/source.h"

namespace cruller::variants {

/// Any thread may call it.
class KernelVariants : public LaunchMeter {
 public:
  /// Loads those of `stored` that are this kernel's.
  KernelVariants(Ref<Source> source, const KernelInfo& kernel, const KernelSeed& seed,
                 std::span<const cache::Entry> stored);

  /// Puts a variant whose facts all hold in the place of the launch's general kernel, if there is one.
  void choose(Launch& launch) {
    if (volume(launch.range.global) >= fewest_items_) watch(launch);
  }
  void charge(uint32_t account, uint64_t work_items, uint64_t nanoseconds) noexcept override;

 private:
  enum class State { counting, asked, on_trial, in_use, out };
  struct Variant {
    Pattern pattern;
    State state;
    uint32_t number = 0;
    Ref<Module> module{};
    size_t max_group_size = 0;
    bool is_recorded = false;
    bool is_timed = false;
    uint64_t launches = 0, nanoseconds = 0;  ///< While counting.
    Trial trial{};
  };
  /// What must wait until the mutex is free.
  using Deed = std::function<void()>;

  void watch(Launch& launch);
  void see(const Signature& signature);
  void count_towards(Mask mask, const Signature& signature, Launch& launch);
  void add(Variant variant);
  void install(Variant& variant, Ref<Module> module, State state) const;
  Deed count(Variant& candidate, uint64_t work_items, uint64_t nanoseconds);
  Deed judge(Variant& variant, Trial::Verdict verdict);
  void build(uint32_t number, const std::string& facts);
  std::string text_of(const Variant& variant) const;

  const Ref<Source> source_;  ///< It keeps the next two alive.
  const KernelInfo& kernel_;
  const std::span<const Watch> watches_;
  const bool is_eager_;
  const bool records_;
  const uint64_t fewest_items_;
  Mask matters_ = 0;

  // The rest belongs to variants_mutex().
  std::vector<History> histories_;
  Mask steady_ = 0;
  Mask fickle_ = 0;                ///< Watches that do not matter, and that had another value in an earlier run.
  std::vector<Variant> variants_;  ///< Those with the most facts first.
  std::vector<Variant> candidates_;
  uint32_t last_number_ = 0;
  unsigned compiles_ = 0;
  unsigned recordings_ = 0;
};

}  // namespace cruller::variants
