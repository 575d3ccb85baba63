#include "runtime/variants/kernel_variants.h"

#include <algorithm>
#include <bit>

#include "common/settings.h"
#include "runtime/system.h"
#include "runtime/trace.h"
#include "runtime/variants/background.h"

namespace cruller::variants {
namespace {

/// An account is a variant's number, and whether the launch ran without it.
uint32_t account_of(uint32_t number, bool is_rival) { return number << 1 | static_cast<uint32_t>(is_rival); }

void say(std::string_view facts, std::string_view event) { log_line("variants", concat(facts, ": ", event)); }

}  // namespace

KernelVariants::KernelVariants(Ref<Source> source, const KernelInfo& kernel, const KernelSeed& seed,
                               std::span<const cache::Entry> stored)
    : source_(std::move(source)),
      kernel_(kernel),
      watches_(seed.watches),
      is_eager_(specialising() == Specialising::always),
      records_(!setting(Setting::record).empty()),
      fewest_items_(seed.has_loops || is_eager_ ? 1 : fewest_watched_items),
      histories_(watches_.size()) {
  for (size_t i = 0; i < watches_.size(); ++i) matters_ |= Mask{watches_[i].matters} << i;
  for (const cache::Entry& entry : stored) {
    const std::string_view facts = entry.facts();
    if (kernel_of_facts(facts) != kernel.name || variants_.size() == most_stored) continue;
    try {
      const std::optional<Pattern> pattern = Pattern::of(watches_, parse_facts(kernel, facts));
      if (!pattern) throw Error("its program cannot have such facts");
      if (std::ranges::count(variants_, *pattern, &Variant::pattern) > 0) continue;
      Variant variant{*pattern, State::out, ++last_number_};
      install(variant, source_->load(entry), State::in_use);
      say(facts, variant.module ? "loaded" : "dropped in an earlier run");
      add(std::move(variant));
    } catch (const std::runtime_error& error) {
      say(facts, error.what());
    }
  }
}

void KernelVariants::install(Variant& variant, Ref<Module> module, State state) const {
  variant.state = module ? state : State::out;
  if (module) variant.max_group_size = source_->device().max_group_size(module->binary().kernels[0]);
  variant.module = std::move(module);
}

void KernelVariants::add(Variant variant) {
  const int count = std::popcount(variant.pattern.mask());
  const auto has_fewer = [&](const Variant& other) { return std::popcount(other.pattern.mask()) < count; };
  variants_.insert(std::ranges::find_if(variants_, has_fewer), std::move(variant));
}

std::string KernelVariants::text_of(const Variant& variant) const {
  return write_facts(kernel_, variant.pattern.facts(watches_));
}

void KernelVariants::see(const Signature& signature) {
  const uint64_t now = now_ns();
  steady_ = 0;
  for (size_t i = 0; i < watches_.size(); ++i) {
    histories_[i].see(signature.words[i], now);
    steady_ |= Mask{histories_[i].is_steady(watches_[i].matters, now)} << i;
  }
}

void KernelVariants::watch(Launch& launch) {
  Signature signature;
  read_signature(watches_, launch, signature);
  std::unique_lock lock(variants_mutex());
  see(signature);
  const Mask wanted = steady_ & signature.fixable;
  bool is_covered = (wanted & matters_) == 0;
  Variant* chosen = nullptr;
  for (Variant& variant : variants_) {
    if (const Mask differences = variant.pattern.differences(signature)) {
      if ((differences & matters_) == 0) fickle_ |= differences;
      continue;
    }
    is_covered |= (wanted & matters_ & ~variant.pattern.mask()) == 0;
    if (chosen || !variant.module || volume(launch.range.group) > variant.max_group_size) continue;
    if (variant.state == State::on_trial && !launch.meter) {
      const bool is_rivals_turn = variant.trial.is_rivals_turn();
      launch.meter = this;
      launch.account = account_of(variant.number, is_rivals_turn);
      if (is_rivals_turn) continue;
    }
    chosen = &variant;
  }
  if (!is_covered && !launch.meter && compiles_ < most_compiles) count_towards(wanted & ~fickle_, signature, launch);
  if (!chosen) return;

  launch.module = chosen->module;  // The kernel object keeps the general one alive.
  launch.kernel_index = 0;
  if (!records_ || std::exchange(chosen->is_recorded, true)) return;
  lock.unlock();
  source_->record(launch.module->facts);
}

void KernelVariants::count_towards(Mask mask, const Signature& signature, Launch& launch) {
  auto found = std::ranges::find_if(candidates_, [&](const Variant& candidate) {
    return candidate.pattern.mask() == mask && candidate.pattern.differences(signature) == 0;
  });
  if (found == candidates_.end()) {
    std::erase_if(candidates_, [&](const Variant& candidate) { return (candidate.pattern.mask() & ~steady_) != 0; });
    if (candidates_.size() == most_candidates)
      candidates_.erase(std::ranges::min_element(candidates_, {}, &Variant::nanoseconds));
    found = candidates_.insert(candidates_.end(), {Pattern(mask, signature), State::counting, ++last_number_});
  }
  launch.meter = this;
  launch.account = account_of(found->number, true);
}

void KernelVariants::charge(uint32_t account, uint64_t work_items, uint64_t nanoseconds) noexcept {
  try {
    const uint32_t number = account >> 1;
    Deed deed;
    std::unique_lock lock(variants_mutex());
    if (const auto candidate = std::ranges::find(candidates_, number, &Variant::number);
        candidate != candidates_.end()) {
      deed = count(*candidate, work_items, nanoseconds);
    } else if (const auto variant = std::ranges::find(variants_, number, &Variant::number);
               variant != variants_.end()) {
      const double time = static_cast<double>(nanoseconds) / static_cast<double>(work_items);
      if (variant->state == State::asked) variant->trial.note_earlier(time);
      if (variant->state == State::on_trial) deed = judge(*variant, variant->trial.note(account & 1, time));
    }
    lock.unlock();
    if (deed) deed();
  } catch (const std::bad_alloc&) {
    return;  // That costs a variant.
  }
}

KernelVariants::Deed KernelVariants::count(Variant& candidate, uint64_t work_items, uint64_t nanoseconds) {
  candidate.is_timed = nanoseconds > 0;
  candidate.nanoseconds += candidate.is_timed ? nanoseconds : work_items / assumed_items_per_ns;
  candidate.trial.note_earlier(static_cast<double>(nanoseconds) / static_cast<double>(work_items));
  // The host may be far ahead of the device, and have changed a value since.
  const bool is_steady =
      ++candidate.launches >= (is_eager_ ? 2 : fewest_launches) && (candidate.pattern.mask() & ~steady_) == 0;
  if (!is_steady) return nullptr;
  // A recording is of a short run that stands for long ones, so there the time does not count.
  const bool records = records_ && !candidate.is_recorded && recordings_ < most_stored;
  const bool builds = (is_eager_ || candidate.nanoseconds >= worth_compiling_ns) && compiles_ < most_compiles;
  if (!records && !builds) return nullptr;

  Deed deed = [self = Ref(this), facts = text_of(candidate), number = candidate.number, records, builds] {
    if (records) self->source_->record(facts);
    if (builds) do_in_background([self, number, facts] { self->build(number, facts); });
  };
  candidate.is_recorded = true;
  recordings_ += records;
  if (builds) {
    ++compiles_;
    candidate.state = State::asked;
    add(candidate);
    candidates_.erase(std::ranges::find(candidates_, candidate.number, &Variant::number));
  }
  return deed;
}

void KernelVariants::build(uint32_t number, const std::string& facts) {
  const uint64_t start = now_ns();
  Ref<Module> module;
  std::string outcome;
  try {
    module = source_->build(facts);
    outcome = module ? concat("ready in ", (now_ns() - start) / 1'000'000, " ms") : "dropped in an earlier run";
  } catch (const std::runtime_error& error) {
    outcome = error.what();
  }
  {
    const std::lock_guard lock(variants_mutex());
    Variant& variant = *std::ranges::find(variants_, number, &Variant::number);
    install(variant, module, variant.is_timed && !is_eager_ ? State::on_trial : State::in_use);
  }
  trace_span("build", "variant", start, concat(facts, ": ", outcome));
  say(facts, outcome);
}

KernelVariants::Deed KernelVariants::judge(Variant& variant, Trial::Verdict verdict) {
  if (verdict == Trial::Verdict::open) return nullptr;
  const Ref<Module> module = variant.module;
  if (verdict == Trial::Verdict::keep) {
    variant.state = State::in_use;
    return [module] { say(module->facts, "kept, as it is faster"); };
  }
  install(variant, nullptr, State::out);
  return [source = source_, module] {
    do_in_background([source, facts = module->facts] {
      source->drop(facts);
      say(facts, "dropped, as it is no faster");
    });
  };
}

}  // namespace cruller::variants
