#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

struct Reduction {
  Opcode opcode;
  Condition condition;
  Operand identity;
};

/// In the order of `Reduction` in kernels/gen/gen.h.
constexpr Reduction reductions[] = {
    {Opcode::add, Condition::none, immediate(0, Type::d)},
    {Opcode::sel, Condition::l, immediate(INT32_MAX, Type::d)},
    {Opcode::sel, Condition::ge, immediate(INT32_MIN, Type::d)},
    {Opcode::sel, Condition::l, immediate(UINT32_MAX)},
    {Opcode::sel, Condition::ge, immediate(0)},
    {Opcode::add, Condition::none, float_immediate(-0.0F)},
    {Opcode::sel, Condition::l, float_immediate(__builtin_inff())},
    {Opcode::sel, Condition::ge, float_immediate(-__builtin_inff())},
};

uint32_t saturated_constant(double value, Type type) {
  const auto limit = static_cast<double>(1ULL << (8 * size_of(type) - is_signed(type)));
  return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, is_signed(type) ? -limit : 0, limit - 1));
}

/// How many of a texel's channels, from red on, cover those that are used.
unsigned channels_used(const llvm::CallInst& call) {
  unsigned count = 1;
  for (const llvm::User* user : call.users()) {
    const auto* index =
        llvm::isa<llvm::ExtractElementInst>(user) ? llvm::dyn_cast<llvm::ConstantInt>(user->getOperand(1)) : nullptr;
    count = std::max<unsigned>(count, index ? index->getLimitedValue(3) + 1 : 4);
  }
  return count;
}

}  // namespace

const PrimitiveFacts* primitive_called(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledFunction() ? find_primitive(call->getCalledFunction()->getName()) : nullptr;
}

uint32_t Selector::constant_argument(const llvm::CallInst& call, unsigned index) {
  const Operand argument = one(call.getArgOperand(index));
  if (!argument.is_immediate()) unsupported(call);
  return argument.value;
}

/// Argument `first` says how many of the three after it are used.
Operands Selector::coordinates(const llvm::CallInst& call, unsigned first) {
  Operands result;
  for (unsigned i = 0; i < constant_argument(call, first); ++i)
    result.push_back(one(call.getArgOperand(first + 1 + i)));
  return result;
}

BlockPlace Selector::block_place(const llvm::CallInst& call) {
  const auto argument = [&](unsigned i) { return one(call.getArgOperand(i)); };
  const Operand width = argument(5);
  const Operand height = argument(6);
  if (!width.is_immediate() || !height.is_immediate())
    throw Error("a media block's width and height must be constants");
  const uint64_t bytes = uint64_t{width.value} * constant_argument(call, 1);
  if (bytes == 0 || bytes % 4 != 0 || bytes > 4 * builder_.lanes() || height.value - 1 >= 64) {
    throw Error("a media block cannot be ", bytes, " bytes wide and ", height.value, " rows high");
  }
  return {first_image_surface + constant_argument(call, 0), shuffle(argument(3), immediate(0)),
          shuffle(argument(4), immediate(0)), static_cast<unsigned>(bytes), height.value};
}

Operand Selector::lane_ids() {
  const unsigned lanes = builder_.lanes();
  const Operand ids = builder_.new_block(std::max(lanes / 16, 1U)).as(Type::uw).strided(2);
  builder_.write_unmasked(8, Opcode::mov, ids, immediate(0x76543210, Type::v));
  for (unsigned done = 8; done < lanes; done *= 2)
    builder_.write_unmasked(done, Opcode::add, ids.plus(2 * done), ids, immediate(done, Type::uw));
  return ids;
}

Operand Selector::reduce(const Operand& value, unsigned operation) {
  const auto& [opcode, condition, identity] = reductions[operation];
  Operand partial = builder_.new_value(true, identity.type);
  builder_.write_unmasked(builder_.lanes(), Opcode::mov, partial, identity);
  builder_.copy(partial, value);
  for (unsigned half = builder_.lanes() / 2; half > 0; half /= 2) {
    const Operand next =
        builder_.new_register({.group_size = static_cast<uint16_t>(4 * half)}, half > 1 ? 4 : 0).as(identity.type);
    const Operand low = partial.strided(next.stride);
    builder_.write_unmasked(half, opcode, next, low, low.plus(4 * half)).condition = condition;
    partial = next;
  }
  return partial;
}

Operand Selector::shuffle(const Operand& value, const Operand& lane) {
  if (value.is_scalar()) return value;
  const Operand source = builder_.vector(value).as(Type::ud);
  if (lane.is_immediate())
    return builder_.compute(Opcode::mov, Type::ud, source.strided(0).plus(lane.value % builder_.lanes() * 4));
  const Operand offset = builder_.logic(Opcode::and_, builder_.shift(Opcode::shl, lane, immediate(2)),
                                        immediate(4 * builder_.lanes() - 1));
  builder_.last().no_mask = true;  // The hardware may form an address for a lane that is off.
  const Operand result = builder_.new_value(!lane.is_scalar());
  builder_.write(Opcode::shuffle, result, source, offset.as(Type::uw));
  return result;
}

Operands Selector::select_primitive(const llvm::CallInst& call, Primitive primitive) {
  using Origin = Register::Origin;
  const auto argument = [&](unsigned i) { return one(call.getArgOperand(i)); };
  const auto constant = [&](unsigned i) { return constant_argument(call, i); };
  const auto texel = [](Operands channels) {
    channels.resize(4, immediate(0));
    return channels;
  };
  const Operand r0 = builder_.given(Origin::thread_header);
  const bool has_half = builder_.generation().has_half_type;
  const Type half = has_half ? Type::hf : Type::w;
  switch (primitive) {
    case Primitive::input: return {builder_.given(Origin::input, constant(0))};
    case Primitive::group_id: return {r0.plus(std::array{4, 24, 28}[constant(0)])};
    case Primitive::first_local_id: return {builder_.given(Origin::local_id, constant(0)).strided(0)};
    case Primitive::local_id: return {builder_.given(Origin::local_id, constant(0))};
    case Primitive::lane_id: return {lane_ids()};
    case Primitive::log2_lanes: return {immediate(std::countr_zero(builder_.lanes()))};
    case Primitive::private_base: {
      const Operand scratch = builder_.logic(Opcode::and_, r0.plus(20), immediate(~1023U));
      const Operand after_spills =
          builder_.compute(Opcode::add, Type::d, scratch, {.file = File::spill_size, .type = Type::d});
      return {builder_.add(after_spills, builder_.multiply(lane_ids(), argument(0)))};
    }
    case Primitive::math: {
      const auto function = static_cast<Math>(constant(0));
      return {builder_.math(function, real(call.getArgOperand(1)),
                            function >= Math::fdiv ? real(call.getArgOperand(2)) : Operand{})};
    }
    case Primitive::multiply_high: return {builder_.multiply_high(argument(0), argument(1), constant(2))};
    case Primitive::saturate: {
      const Type type = integer_type(constant(1), constant(2));
      if (argument(0).is_immediate())
        return {immediate(saturated_constant(std::bit_cast<float>(argument(0).value), type))};
      const Operand result = builder_.compute(Opcode::mov, type, builder_.in_register(real(call.getArgOperand(0))));
      builder_.last().saturate = true;
      return {result};
    }
    case Primitive::widen_half: {
      const Operand bits = builder_.part(builder_.in_register(builder_.dword(slot(call.getArgOperand(0)))), 0, 2);
      return {builder_.compute(has_half ? Opcode::mov : Opcode::f16to32, Type::f, bits.as(half))};
    }
    case Primitive::narrow_float:
      return {builder_
                  .compute(has_half ? Opcode::mov : Opcode::f32to16, half,
                           builder_.in_register(real(call.getArgOperand(0))))
                  .as(Type::uw)};
    case Primitive::shuffle: return {shuffle(argument(0), argument(1))};
    case Primitive::reduce: return {reduce(argument(0), constant(1))};
    case Primitive::barrier: barrier(builder_); return {};
    case Primitive::sample: {
      if (!argument(1).is_scalar()) throw Error("its work-items use different samplers in one call");
      return texel(
          sample(builder_, first_image_surface + constant(0), argument(1), coordinates(call, 2), channels_used(call)));
    }
    case Primitive::load_texel:
    case Primitive::reload_texel:
      return texel(load_texel(builder_, first_image_surface + constant(0), coordinates(call, 1), channels_used(call),
                              primitive == Primitive::load_texel ? Effect::none : Effect::reads));
    case Primitive::write_texel:
      write_texel(builder_, first_image_surface + constant(0), coordinates(call, 1), parts(call.getArgOperand(5)));
      return {};
    case Primitive::image_fence:
      if (!builder_.generation().has_image_fence) throw Error("it has a read_write image, which this device lacks");
      image_fence(builder_);
      return {};
    case Primitive::read_block: {
      Operands values = read_media_block(builder_, block_place(call), constant(1), constant(2));
      values.resize(part_count(call.getType()), immediate(0));
      return values;
    }
    case Primitive::write_block: {
      Operands values = parts(call.getArgOperand(7));
      values.resize(constant(2));
      write_media_block(builder_, block_place(call), constant(1), values);
      return {};
    }
    case Primitive::image_input:
    case Primitive::group_scratch: break;  // jit/gen replaces these.
  }
  unsupported(call);
}

}  // namespace cruller::gen
