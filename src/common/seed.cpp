#include "common/seed.h"

#include <algorithm>

#include "common/serial.h"

namespace cruller {

const KernelSeed* Seed::find(std::string_view kernel) const {
  const auto found = std::ranges::find(kernels, kernel, &KernelSeed::name);
  return found == kernels.end() ? nullptr : &*found;
}

std::string write_seed(const Seed& seed) { return encode(seed_version) + encode(seed); }

std::optional<Seed> read_seed(std::string_view bytes) {
  if (!bytes.starts_with(encode(seed_version))) return std::nullopt;
  return decode<Seed>(bytes.substr(sizeof seed_version), "the seed of a program's variants");
}

}  // namespace cruller
