#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace cruller {

/// That of the processor that this program is built for.
#ifdef __aarch64__
inline constexpr std::string_view own_instruction_set = "arm64";
#else
inline constexpr std::string_view own_instruction_set = "x86-64";
#endif

enum class Family { cpu, gen, ptx };

inline std::string_view family_name(Family family) {
  return family == Family::cpu ? "cpu" : family == Family::gen ? "gen" : "cuda";
}

/// What a target's instructions can do, where the targets of a family differ.
enum class Feature : unsigned {
  none,
  fused_multiply_add,
  gathers,            ///< Of words and double words.
  masked_words,       ///< Loads and stores of words under a mask.
  word_permutations,  ///< Across a whole register, by numbers in another.
  mask_registers,     ///< And loads and stores of any element under a mask.
  neon,               ///< Among it, loads and stores that take vectors of two to four elements apart.
  byte_dots,          ///< The sum of the products of a word's four bytes with another's.
  half_arithmetic,
  warp_reductions,
  long_parameters,    ///< A kernel's may take over 4 KiB.
  halfword_extremes,  ///< The least or greatest of pairs of halfwords.
  early_start,        ///< A grid may start before the one ahead of it has ended.
};

/// A class of device that one binary serves. The compiler makes code and defines macros, and a device answers queries,
/// from the same entry.
struct Target {
  std::string_view name;
  Family family;
  std::string_view instruction_set;
  unsigned level;         ///< Among the targets of its instruction set, as the maker numbers them.
  unsigned vector_bytes;  ///< 0 if each work-item runs scalar code.
  std::vector<Feature> features;
  std::string_view stands_in_for;  ///< The next older target, if its binaries run here too.
  /// The OpenCL C extensions (`cl_*`) and features (`__opencl_c_*`) that work on it.
  std::vector<std::string_view> language;

  bool has(Feature feature) const;
  bool has(std::string_view extension_or_feature) const;
};

std::span<const Target> all_targets();
/// The targets whose binaries run on a device of this one: itself, and then any older, the best first.
std::vector<const Target*> targets_that_run_on(const Target& target);
/// The highest target of an instruction set whose level is at most `level`, or null.
const Target* best_target(std::string_view instruction_set, unsigned level);
/// Throws Error, listing the known names, if there is no such target.
const Target& find_target(std::string_view name);

}  // namespace cruller
