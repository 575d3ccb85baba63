#include "runtime/variants/signature.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace cruller::variants {
namespace {

bool is_surely_apart(const Launch& launch) {
  unsigned in_files = 0;
  for (const Binding& binding : launch.bindings) {
    const Storage::Traits& traits = binding.memory->storage().traits();
    if (traits.shared) return false;  // A pointer in memory may lead there too.
    in_files += traits.descriptor >= 0;
  }
  // Two mappings of one file have different addresses.
  return in_files <= 1 && launch.reachable.empty() && launch.has_apart_memory();
}

bool has_aligned_buffers(const Launch& launch) {
  return std::ranges::all_of(launch.bindings, [](const Binding& binding) {
    const Memory& memory = *binding.memory;
    const auto on_host = reinterpret_cast<uintptr_t>(memory.host_address());
    return memory.image() || (on_host | memory.offset() | binding.offset) % fact_alignment == 0;
  });
}

/// 0 if the last group of some dimension is smaller.
uint64_t uniform_group(const Range& range) {
  for (int axis = 0; axis < 3; ++axis) {
    if (range.global[axis] % range.group[axis] != 0) return 0;
  }
  return group_value(range.group);
}

uint64_t value_of(const Subject& subject, const Launch& launch) {
  switch (subject.kind) {
    case Subject::Kind::argument: {
      const KernelArg& arg = launch.kernel().args[subject.index];
      uint64_t value = 0;
      std::memcpy(&value, &launch.args[arg.offset + subject.offset], piece_size(arg, subject.offset));
      return value;
    }
    case Subject::Kind::format: {
      const auto [order, type] =
          std::ranges::find(launch.bindings, subject.index, &Binding::arg)->memory->image()->format;
      return format_value(order, type);
    }
    case Subject::Kind::global_size: return launch.range.global[subject.index];
    case Subject::Kind::group: return uniform_group(launch.range);
    case Subject::Kind::apart: return is_surely_apart(launch);
    case Subject::Kind::aligned: return has_aligned_buffers(launch);
  }
  return 0;
}

}  // namespace

void read_signature(std::span<const Watch> watches, const Launch& launch, Signature& signature) {
  signature.fixable = 0;
  for (size_t i = 0; i < watches.size(); ++i) {
    const Subject& subject = watches[i].subject;
    signature.words[i] = value_of(subject, launch);
    signature.fixable |= Mask{signature.words[i] != 0 || subject.kind == Subject::Kind::argument} << i;
  }
}

Pattern::Pattern(Mask mask, const Signature& signature) : mask_(mask) {
  for (Mask left = mask; left != 0; left &= left - 1) values_.push_back(signature.words[std::countr_zero(left)]);
}

std::optional<Pattern> Pattern::of(std::span<const Watch> watches, std::span<const Fact> facts) {
  Signature signature{};
  for (const Fact& fact : facts) {
    const size_t index = std::ranges::find(watches, fact.subject, &Watch::subject) - watches.begin();
    if (index == watches.size()) return std::nullopt;
    signature.words[index] = fact.value;
    signature.fixable |= Mask{1} << index;
  }
  return Pattern(signature.fixable, signature);
}

Mask Pattern::differences(const Signature& signature) const {
  Mask found = 0;
  Mask left = mask_;
  for (const uint64_t value : values_) {
    const int index = std::countr_zero(left);
    found |= Mask{signature.words[index] != value} << index;
    left &= left - 1;
  }
  return found;
}

std::vector<Fact> Pattern::facts(std::span<const Watch> watches) const {
  std::vector<Fact> list;
  for (Mask left = mask_; left != 0; left &= left - 1)
    list.push_back({watches[std::countr_zero(left)].subject, values_[list.size()]});
  return list;
}

}  // namespace cruller::variants
