// A launch as a kernel's variants see it: one word for each watch of the kernel's seed.
#pragma once

#include "common/facts.h"
#include "runtime/command.h"

namespace cruller::variants {

/// A bit for each watch.
using Mask = uint64_t;
static_assert(most_watches <= 64);

struct Signature {
  std::array<uint64_t, most_watches> words;  ///< Only as many as there are watches are set.
  Mask fixable;                              ///< The others say nothing of use, as that buffers are not apart.
};

void read_signature(std::span<const Watch> watches, const Launch& launch, Signature& signature);

/// The values of some watches.
class Pattern {
 public:
  Pattern(Mask mask, const Signature& signature);
  /// Nothing if a fact is about something that is not watched.
  static std::optional<Pattern> of(std::span<const Watch> watches, std::span<const Fact> facts);

  Mask mask() const { return mask_; }
  Mask differences(const Signature& signature) const;
  std::vector<Fact> facts(std::span<const Watch> watches) const;

  bool operator==(const Pattern&) const = default;

 private:
  Mask mask_;
  std::vector<uint64_t> values_;  ///< For each bit of the mask, from the lowest.
};

}  // namespace cruller::variants
