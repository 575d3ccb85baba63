// The functions that the code generator itself implements. kernels/gen/gen.h declares and describes them.
#pragma once

#include <cstdint>
#include <string_view>

namespace llvm {
class Value;
}

namespace cruller::gen {

// clang-format off
enum class Primitive : uint8_t {
  input, group_id, first_local_id, local_id, lane_id, log2_lanes, private_base, group_scratch,
  math, multiply_high, saturate, widen_half, narrow_float, shuffle, reduce, barrier, image_fence,
  image_input, sample, load_texel, reload_texel, write_texel, read_block, write_block,
};
// clang-format on

/// As its first argument.
constexpr bool takes_image(Primitive primitive) { return primitive >= Primitive::image_input; }

struct PrimitiveFacts {
  enum Result : uint8_t { uniform, varying, as_arguments };

  std::string_view name;  ///< After the prefix.
  Primitive primitive;
  Result result;
  bool is_pure = true;  ///< It may move anywhere, as it depends on neither memory nor which lanes are enabled.
};

inline constexpr std::string_view primitive_prefix = "__cruller_gen_";

inline constexpr PrimitiveFacts primitive_facts[] = {
    {"input", Primitive::input, PrimitiveFacts::uniform},
    {"group_id", Primitive::group_id, PrimitiveFacts::uniform},
    {"first_local_id", Primitive::first_local_id, PrimitiveFacts::uniform},
    {"local_id", Primitive::local_id, PrimitiveFacts::varying},
    {"lane_id", Primitive::lane_id, PrimitiveFacts::varying},
    {"log2_lanes", Primitive::log2_lanes, PrimitiveFacts::uniform},
    {"private_base", Primitive::private_base, PrimitiveFacts::varying},
    {"group_scratch", Primitive::group_scratch, PrimitiveFacts::uniform},
    {"image_input", Primitive::image_input, PrimitiveFacts::uniform},
    {"math", Primitive::math, PrimitiveFacts::as_arguments},
    {"multiply_high", Primitive::multiply_high, PrimitiveFacts::as_arguments},
    {"saturate", Primitive::saturate, PrimitiveFacts::as_arguments},
    {"widen_half", Primitive::widen_half, PrimitiveFacts::as_arguments},
    {"narrow_float", Primitive::narrow_float, PrimitiveFacts::as_arguments},
    {"shuffle", Primitive::shuffle, PrimitiveFacts::as_arguments, false},
    {"reduce", Primitive::reduce, PrimitiveFacts::uniform, false},
    {"barrier", Primitive::barrier, PrimitiveFacts::uniform, false},
    {"sample", Primitive::sample, PrimitiveFacts::as_arguments},
    {"load_texel", Primitive::load_texel, PrimitiveFacts::as_arguments},
    {"reload_texel", Primitive::reload_texel, PrimitiveFacts::as_arguments, false},
    {"write_texel", Primitive::write_texel, PrimitiveFacts::uniform, false},
    {"image_fence", Primitive::image_fence, PrimitiveFacts::uniform, false},
    {"read_block", Primitive::read_block, PrimitiveFacts::varying, false},
    {"write_block", Primitive::write_block, PrimitiveFacts::uniform, false},
};

constexpr const PrimitiveFacts* find_primitive(std::string_view name) {
  if (!name.starts_with(primitive_prefix)) return nullptr;
  for (const PrimitiveFacts& facts : primitive_facts) {
    if (facts.name == name.substr(primitive_prefix.size())) return &facts;
  }
  return nullptr;
}

/// Null unless the value is a call of a primitive.
const PrimitiveFacts* primitive_called(const llvm::Value& value);

}  // namespace cruller::gen
