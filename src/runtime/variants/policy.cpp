#include "runtime/variants/policy.h"

#include <algorithm>

namespace cruller::variants {
namespace {

/// A clear gain shows within these, and then no launch goes back to the slower code.
constexpr unsigned opening_turns = 4;
constexpr unsigned short_trial = 12, trial_runs = 48;
constexpr double clear_gain = 0.85, least_gain = 0.98, clear_loss = 1.5;

}  // namespace

void History::see(uint64_t value, uint64_t now) {
  if (count_ > 0 && value == last_) return;
  if (count_ > 1 && now - changed_at_ >= rest_ns_) rest_ns_ *= 2;
  last_ = value;
  changed_at_ = now;
  if (std::count(values_.begin(), values_.begin() + count_, value) > 0) {
    has_returned_ = true;
  } else if (count_ < values_.size()) {
    values_[count_++] = value;
  } else {
    has_overflowed_ = true;
  }
}

bool History::is_steady(bool matters, uint64_t now) const {
  if (count_ <= 1) return true;
  return matters && ((has_returned_ && !has_overflowed_) || now - changed_at_ >= rest_ns_);
}

bool Trial::is_rivals_turn() {
  if (turns_ >= opening_turns + 2 * trial_runs) return false;
  ++turns_;
  return turns_ > opening_turns && turns_ % 2 == 1;
}

Trial::Verdict Trial::note(bool is_rival, double time) {
  Side& side = is_rival ? rival_ : variant_;
  side.best = std::min(side.best, time);
  ++side.runs;
  const double ratio = variant_.best / rival_.best;
  const unsigned runs = std::min(variant_.runs, rival_.runs);
  // The earlier launches may have had a quieter machine, so they can only speak for the variant.
  if (variant_.best < clear_gain * std::min(earlier_, rival_.best)) return Verdict::keep;
  if (runs >= trial_runs) return ratio < least_gain ? Verdict::keep : Verdict::drop;
  if (runs < short_trial) return Verdict::open;
  return ratio < clear_gain ? Verdict::keep : ratio > clear_loss ? Verdict::drop : Verdict::open;
}

}  // namespace cruller::variants
