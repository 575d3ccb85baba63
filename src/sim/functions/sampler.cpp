// The sampler. Surfaces have one level of detail.
#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/functions/images.h"

namespace cruller::sim {
namespace {

struct SamplerMessage {
  uint8_t type;
  uint8_t first_version;
  uint8_t last_version;
  bool filters;
  std::array<uint8_t, 3> coordinate_slots;
};

constexpr unsigned resinfo = 10;
constexpr SamplerMessage sampler_messages[] = {
    {0, 70, 90, true, {0, 1, 2}},    // sample
    {2, 70, 90, true, {1, 2, 3}},    // sample_l
    {24, 90, 90, true, {0, 1, 2}},   // sample_lz
    {7, 70, 80, false, {0, 2, 3}},   // ld
    {7, 90, 90, false, {0, 1, 3}},   // ld
    {26, 90, 90, false, {0, 1, 2}},  // ld_lz
    {resinfo, 70, 90, false, {}},
};

int32_t wrap_index(Sampler::Wrap wrap, int64_t index, int64_t size) {
  const auto modulo = [&](int64_t period) { return (index % period + period) % period; };
  switch (wrap) {
    case Sampler::repeat: return modulo(size);
    case Sampler::mirror: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
    case Sampler::clamp_to_edge: return std::clamp<int64_t>(index, 0, size - 1);
    case Sampler::clamp_to_border: return std::clamp<int64_t>(index, -1, size);
  }
  throw Fault("the simulator has no address control mode ", static_cast<int>(wrap));
}

Texel sample(Group& group, const Surface& surface, const Sampler& sampler, const std::array<float, 3>& coordinates) {
  if (surface.kind == Surface::buffer) throw Fault("a buffer surface can be loaded, but not sampled");
  constexpr double weight_steps = 256;  // The filter has eight bits of fraction.
  const unsigned dimensions = surface.dimensions();
  const auto finite = [](double value) { return std::isnan(value) ? 0 : std::clamp(value, -1e15, 1e15); };
  std::array<Position, 2> corners{};
  std::array<double, 3> fractions{};
  for (unsigned i = 0; i < dimensions; ++i) {
    if (!sampler.normalised && sampler.wraps[i] < Sampler::clamp_to_edge)
      throw Fault("unnormalised coordinates cannot wrap");
    double at = finite(sampler.normalised ? coordinates[i] * static_cast<float>(surface.extent[i]) : coordinates[i]);
    if (at < 0 && at > -0x1p-20) at = 0;  // Lost in the conversion to fixed point.
    if (sampler.linear) at = std::round((at - 0.5) * weight_steps) / weight_steps;
    fractions[i] = sampler.linear ? at - std::floor(at) : 0;
    for (int side = 0; side < 2; ++side) {
      corners[side][i] = wrap_index(sampler.wraps[i], static_cast<int64_t>(std::floor(at)) + side, surface.extent[i]);
    }
  }
  if (surface.is_array) {
    corners[0][dimensions] = corners[1][dimensions] =
        std::clamp<double>(::roundeven(finite(coordinates[dimensions])), 0, surface.extent[dimensions] - 1);
  }
  const auto texel_at = [&](const Position& at) {
    if (surface.contains(at)) return fetch_texel(group, surface, at, Memory::Use::sample);
    // Ivy Bridge's border colour is always floats, and Haswell's integers need a surface flag and a layout of their
    // own.
    if (group.chip.version < 80 && surface.format->is_integer())
      throw Fault("before Gen8, a surface of integers has no border colour");
    return surface.format->border(
        load<Texel>(group.memory.at(sampler.border_address, sizeof(Texel), Memory::Use::state)));
  };
  if (!sampler.linear || surface.format->is_integer()) return texel_at(corners[0]);

  std::array<double, 4> sum{};
  for (unsigned corner = 0; corner < 1U << dimensions; ++corner) {
    Position at = corners[0];
    double weight = 1;
    for (unsigned i = 0; i < dimensions; ++i) {
      at[i] = corners[corner >> i & 1][i];
      weight *= corner >> i & 1 ? fractions[i] : 1 - fractions[i];
    }
    if (weight == 0) continue;
    const Texel texel = texel_at(at);
    for (unsigned i = 0; i < 4; ++i) sum[i] += weight * std::bit_cast<float>(texel[i]);
  }
  Texel result;
  for (unsigned i = 0; i < 4; ++i) result[i] = std::bit_cast<uint32_t>(static_cast<float>(sum[i]));
  return result;
}

}  // namespace

void sampler_message(const Message& message) {
  Group& group = message.group;
  constexpr unsigned simd32_cache_flush = 0x7f;
  if (message.field(18, 12) == simd32_cache_flush) {
    keep_to(Erratum::read_only_shortcut, group.chip, group.may_flush_sampler);
    group.memory.invalidate_sampler_cache();
    return message.expect_lengths(0, place::register_size);
  }
  const auto* kind = std::ranges::find_if(sampler_messages, [&](const SamplerMessage& entry) {
    return entry.type == message.field(16, 12) && entry.first_version <= group.chip.version &&
           group.chip.version <= entry.last_version;
  });
  const unsigned lanes = 8 * message.field(18, 17);
  if (kind == std::end(sampler_messages) || (lanes != 8 && lanes != 16))
    throw Fault("unknown sampler message ", hex(message.descriptor));
  const unsigned channels = message.header ? ~bits(message.header_dword(2), 15, 12) & 15 : 15;
  const bool packs_channels = lanes == 16 || group.chip.version >= 90;
  message.expect_lengths(message.body.size(), 4 * lanes * (packs_channels ? std::popcount(channels) : 4));
  const unsigned slots = message.body.size() / (4 * lanes);
  const Surface& surface = image_of(message);
  keep_to(Erratum::redescribed_surface, group.chip,
          group.memory.describe_for_sampler(surface.base, surface.format->code));

  message.for_each_lane(lanes, [&](unsigned lane) {
    Position at;
    for (unsigned i = 0; i < 3; ++i) {
      at[i] = kind->coordinate_slots[i] < slots ? message.input(lanes, kind->coordinate_slots[i], lane) : 0;
    }
    Texel texel;
    if (kind->type == resinfo) {
      texel = std::bit_cast<Texel>(std::array{surface.extent[0], surface.extent[1], surface.extent[2], 1});
    } else if (kind->filters) {
      texel = surface.swizzled(
          sample(group, surface, group.sampler(message.field(11, 8)), std::bit_cast<std::array<float, 3>>(at)));
    } else {
      texel = surface.swizzled(fetch_texel(group, surface, within_rank(surface, at), Memory::Use::sample));
    }
    for (unsigned channel = 0, slot = 0; channel < 4; ++channel) {
      if (channels >> channel & 1) message.output(lanes, packs_channels ? slot++ : channel, lane, texel[channel]);
    }
  });
}

}  // namespace cruller::sim
