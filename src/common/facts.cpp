#include "common/facts.h"

#include <algorithm>
#include <charconv>

#include "common/error.h"
#include "common/text.h"

namespace cruller {
namespace {

/// In the order of their numbers, from CL_R and from CL_SNORM_INT8.
constexpr uint32_t first_order = 0x10B0, first_type = 0x10D0;
constexpr std::string_view order_names[] = {
    "R",  "A",   "RG",   "RA",    "RGB",           "RGBA", "BGRA",  "ARGB",  "INTENSITY", "LUMINANCE",
    "Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA",     "ABGR"};
constexpr std::string_view type_names[] = {
    "SNORM_INT8",      "SNORM_INT16",      "UNORM_INT8",     "UNORM_INT16",  "UNORM_SHORT_565",
    "UNORM_SHORT_555", "UNORM_INT_101010", "SIGNED_INT8",    "SIGNED_INT16", "SIGNED_INT32",
    "UNSIGNED_INT8",   "UNSIGNED_INT16",   "UNSIGNED_INT32", "HALF_FLOAT",   "FLOAT"};

bool is_whole(const KernelArg& arg) {
  constexpr std::string_view wide_scalars[] = {"long", "ulong", "double", "sampler_t"};
  return arg.size <= 4 || (arg.size == 8 && std::ranges::count(wide_scalars, arg.base_type_name) > 0);
}

std::string argument_name(const KernelInfo& kernel, uint32_t index) {
  const std::string& name = kernel.args[index].name;
  const auto is_plain = [](unsigned char c) { return c == '_' || (c < 128 && std::isalnum(c)); };
  const bool serves = !name.empty() && std::ranges::all_of(name, is_plain) &&
                      std::ranges::count(kernel.args, name, &KernelArg::name) == 1;
  return serves ? name : concat("#", index);
}

std::string number_text(const KernelArg& arg, const Fact& fact) {
  const std::string& type = arg.base_type_name;
  if (type.starts_with("float") || type.starts_with("double") || type.starts_with("half")) {
    char digits[16];
    return concat("0x", std::string_view(digits, std::to_chars(digits, std::end(digits), fact.value, 16).ptr));
  }
  const unsigned spare = 64 - 8 * piece_size(arg, fact.subject.offset);
  return type.starts_with('u') ? concat(fact.value) : concat(static_cast<int64_t>(fact.value << spare) >> spare);
}

std::string constant_text(std::span<const std::string_view> names, uint32_t first, uint32_t value) {
  return value - first < names.size() ? std::string(names[value - first]) : concat(value);
}

std::string fact_text(const KernelInfo& kernel, const Fact& fact) {
  const auto& [kind, index, offset] = fact.subject;
  const uint64_t value = fact.value;
  switch (kind) {
    case Subject::Kind::argument:
      return concat(argument_name(kernel, index), is_whole(kernel.args[index]) ? "" : concat("+", offset), "=",
                    number_text(kernel.args[index], fact));
    case Subject::Kind::format:
      return concat(argument_name(kernel, index), "=", constant_text(order_names, first_order, value), "/",
                    constant_text(type_names, first_type, value >> 32));
    case Subject::Kind::global_size: return concat(".global", index, "=", value);
    case Subject::Kind::group:
      return concat(".group=", group_side(value, 0), "x", group_side(value, 1), "x", group_side(value, 2));
    case Subject::Kind::apart: return ".apart";
    case Subject::Kind::aligned: return ".aligned";
  }
  return {};
}

uint64_t parse_fact_number(std::string_view text, uint64_t most = UINT64_MAX) {
  const bool is_negative = text.starts_with('-'), is_hex = text.starts_with("0x");
  const std::string_view digits = text.substr(is_hex ? 2 : is_negative);
  uint64_t number = 0;
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), number, is_hex ? 16 : 10);
  if (problem != std::errc() || end != digits.end() || number > (is_negative ? most / 2 + 1 : most))
    throw Error("'", text, "' is not a number that fits");
  return is_negative ? -number & most : number;
}

uint32_t parse_constant(std::span<const std::string_view> names, uint32_t first, std::string_view text) {
  const auto found = std::ranges::find(names, text);
  return found != names.end() ? first + (found - names.begin()) : parse_fact_number(text, UINT32_MAX);
}

std::pair<std::string_view, std::string_view> cut_at(std::string_view text, char mark) {
  const size_t at = text.find(mark);
  return {text.substr(0, at), at == text.npos ? "" : text.substr(at + 1)};
}

Fact parse_launch_fact(std::string_view name, std::string_view value) {
  if (name == ".apart" && value.empty()) return {{Subject::Kind::apart}, 1};
  if (name == ".aligned" && value.empty()) return {{Subject::Kind::aligned}, 1};
  if (constexpr std::string_view global = ".global"; name.starts_with(global)) {
    const auto dimension = static_cast<uint32_t>(parse_fact_number(name.substr(global.size()), 2));
    return {{Subject::Kind::global_size, dimension}, parse_fact_number(value, INT32_MAX)};
  }
  if (name != ".group") throw Error("there is no such fact");
  std::array<size_t, 3> size{1, 1, 1};
  for (size_t& side : size) {
    if (!value.empty()) side = parse_fact_number(cut_at(value, 'x').first, UINT16_MAX);
    if (side == 0) throw Error("a group cannot be empty");
    value = cut_at(value, 'x').second;
  }
  return {{Subject::Kind::group}, group_value(size)};
}

Fact parse_fact(const KernelInfo& kernel, std::string_view text) {
  const auto [place, value] = cut_at(text, '=');
  if (place.starts_with('.')) return parse_launch_fact(place, value);
  const auto [name, offset] = cut_at(place, '+');
  uint32_t index = 0;
  while (index < kernel.args.size() && name != kernel.args[index].name && name != concat("#", index)) ++index;
  if (index == kernel.args.size()) throw Error("there is no such argument");
  if (kernel.args[index].kind == ArgKind::image) {
    const auto [order, type] = cut_at(value, '/');
    return {
        {Subject::Kind::format, index},
        format_value(parse_constant(order_names, first_order, order), parse_constant(type_names, first_type, type))};
  }
  const Subject subject{Subject::Kind::argument, index,
                        offset.empty() ? 0 : static_cast<uint32_t>(parse_fact_number(offset, UINT32_MAX))};
  if (!has_subject(kernel, subject)) throw Error("the argument has no value there");
  return {subject, parse_fact_number(value, UINT64_MAX >> (64 - 8 * piece_size(kernel.args[index], subject.offset)))};
}

}  // namespace

bool has_subject(const KernelInfo& kernel, const Subject& subject) {
  const KernelArg* arg = subject.index < kernel.args.size() ? &kernel.args[subject.index] : nullptr;
  switch (subject.kind) {
    case Subject::Kind::argument:
      return arg && (arg->kind == ArgKind::value || arg->kind == ArgKind::sampler) && subject.offset < arg->size &&
             subject.offset % (is_whole(*arg) ? arg->size : 4) == 0;
    case Subject::Kind::format: return arg && arg->kind == ArgKind::image;
    case Subject::Kind::global_size: return subject.index < 3;
    default: return subject.kind <= Subject::Kind::aligned;
  }
}

uint32_t piece_size(const KernelArg& arg, uint32_t offset) {
  return is_whole(arg) ? arg.size : std::min(4U, arg.size - offset);
}

std::string write_facts(const KernelInfo& kernel, std::span<const Fact> facts) {
  return concat(kernel.name, ",", join(facts, ",", [&](const Fact& fact) { return fact_text(kernel, fact); }));
}

std::vector<Fact> parse_facts(const KernelInfo& kernel, std::string_view text) {
  std::vector<Fact> facts;
  for (const std::string& word : split(cut_at(text, ',').second, ',')) {
    try {
      const Fact fact = parse_fact(kernel, word);
      if (std::ranges::count(facts, fact.subject, &Fact::subject) > 0) throw Error("it is given twice");
      facts.push_back(fact);
    } catch (const Error& error) {
      throw Error("cannot fix '", word, "' in the kernel ", kernel.name, ": ", error.what());
    }
  }
  return facts;
}

std::string_view facts_in(std::string_view options) {
  // The option is the last word, and needs no quotes.
  const std::string_view word = options.substr(options.rfind(' ') + 1);
  const bool is_there = word.starts_with(variant_option) && !word.ends_with('"');
  return is_there ? word.substr(variant_option.size()) : "";
}

}  // namespace cruller
