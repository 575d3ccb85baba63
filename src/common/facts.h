// What a variant takes as fixed, and its text, which is the value of the option -cruller-variant=:
//
//   facts = kernel ("," fact)*
//   fact  = argument ("+" offset)? "=" number        a number is decimal, or hexadecimal after 0x
//         | argument "=" order "/" type              an image's format, as in R/UNORM_INT8
//         | ".global" dimension "=" number | ".group=" number "x" number "x" number | ".apart" | ".aligned"
//
// An argument goes by its name, or else by "#" and its index.
#pragma once

#include <array>
#include <span>

#include "common/program_binary.h"

namespace cruller {

inline constexpr std::string_view variant_option = "-cruller-variant=";

struct Fact {
  Subject subject;
  uint64_t value = 0;
};

/// Whether the kernel has such a thing.
bool has_subject(const KernelInfo& kernel, const Subject& subject);
/// How many bytes of an argument one subject covers.
uint32_t piece_size(const KernelArg& arg, uint32_t offset);

inline uint64_t format_value(uint32_t order, uint32_t type) { return order | uint64_t{type} << 32; }
inline uint64_t group_value(const std::array<size_t, 3>& size) { return size[0] | size[1] << 16 | size[2] << 32; }
inline uint32_t group_side(uint64_t value, unsigned dimension) { return value >> 16 * dimension & 0xffff; }

std::string write_facts(const KernelInfo& kernel, std::span<const Fact> facts);
/// Throws Error, naming the fact, if one makes no sense for this kernel.
std::vector<Fact> parse_facts(const KernelInfo& kernel, std::string_view text);

inline std::string_view kernel_of_facts(std::string_view text) { return text.substr(0, text.find(',')); }
/// The text of the facts among a request's options, or nothing.
std::string_view facts_in(std::string_view options);

}  // namespace cruller
