// All that it takes to compile a program's kernels again as variants (docs/variants.md):
//
//   seed = version:u32 Seed
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/hash.h"

namespace cruller {

inline constexpr uint32_t seed_version = 1;

/// Something about a launch that fits in 64 bits.
struct Subject {
  enum class Kind : uint8_t {
    argument,     ///< A scalar or a sampler, or up to four bytes of a vector or a structure.
    format,       ///< An image's channel order, and from bit 32 its channel type.
    global_size,  ///< In one dimension.
    group,        ///< The size of every group, at 16 bits to a dimension.
    apart,        ///< 1 if no byte that may be written is reached through two arguments.
    aligned,      ///< 1 if every buffer starts at a multiple of `fact_alignment`.
  };
  Kind kind = Kind::argument;
  uint32_t index = 0;   ///< Of the argument or the dimension.
  uint32_t offset = 0;  ///< In the argument.

  bool operator==(const Subject&) const = default;
  void fields(auto& f) { f(kind, index, offset); }
};

inline constexpr size_t fact_alignment = 64;

struct Watch {
  Subject subject;
  bool matters = false;  ///< It shapes the code. The others are worth fixing only along with one that does.

  void fields(auto& f) { f(subject, matters); }
};

inline constexpr size_t most_watches = 64;

/// What a variant of one kernel may take as fixed.
struct KernelSeed {
  std::string name;
  bool has_loops = false;  ///< Then even a launch of few work-items may be long.
  std::vector<Watch> watches;

  void fields(auto& f) { f(name, has_loops, watches); }
};

struct Seed {
  Digest id{};          ///< Of the compiler, `options` and `ir`. A variant serves only the program of this id.
  std::string options;  ///< Those of the build that count after the front end.
  std::vector<KernelSeed> kernels;
  std::string ir;  ///< Packed bitcode, as the front end left it. A bundle leaves it out.

  const KernelSeed* find(std::string_view kernel) const;
  void fields(auto& f) { f(id, options, kernels, ir); }
};

std::string write_seed(const Seed& seed);
/// Nothing if there are no bytes, or they are of a later version. Throws Error if they are damaged.
std::optional<Seed> read_seed(std::string_view bytes);

}  // namespace cruller
