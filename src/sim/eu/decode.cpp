#include <algorithm>
#include <bit>

#include "sim/eu/instruction.h"
#include "sim/support.h"

namespace cruller::sim {
namespace {

struct OpcodeFacts {
  Opcode opcode;
  std::string_view name;
  Unit unit;
  uint8_t sources = 0;
  uint8_t first_version = 70;
  uint8_t last_version = 90;
};

using enum Opcode;

// clang-format off
constexpr OpcodeFacts opcode_facts[] = {
    {mov, "mov", Unit::alu, 1}, {sel, "sel", Unit::alu, 2}, {not_, "not", Unit::alu, 1}, {and_, "and", Unit::alu, 2},
    {or_, "or", Unit::alu, 2}, {xor_, "xor", Unit::alu, 2}, {shr, "shr", Unit::alu, 2}, {shl, "shl", Unit::alu, 2},
    {asr, "asr", Unit::alu, 2}, {cmp, "cmp", Unit::alu, 2}, {cmpn, "cmpn", Unit::alu, 2},
    {csel, "csel", Unit::alu, 3, 80}, {f32to16, "f32to16", Unit::alu, 1, 70, 75},
    {f16to32, "f16to32", Unit::alu, 1, 70, 75}, {bfrev, "bfrev", Unit::alu, 1}, {bfe, "bfe", Unit::alu, 3},
    {bfi1, "bfi1", Unit::alu, 2}, {bfi2, "bfi2", Unit::alu, 3}, {math, "math", Unit::alu, 2},
    {add, "add", Unit::alu, 2}, {mul, "mul", Unit::alu, 2}, {avg, "avg", Unit::alu, 2}, {frc, "frc", Unit::alu, 1},
    {rndu, "rndu", Unit::alu, 1}, {rndd, "rndd", Unit::alu, 1}, {rnde, "rnde", Unit::alu, 1},
    {rndz, "rndz", Unit::alu, 1}, {mac, "mac", Unit::alu, 2}, {mach, "mach", Unit::alu, 2}, {lzd, "lzd", Unit::alu, 1},
    {fbh, "fbh", Unit::alu, 1}, {fbl, "fbl", Unit::alu, 1}, {cbit, "cbit", Unit::alu, 1}, {addc, "addc", Unit::alu, 2},
    {subb, "subb", Unit::alu, 2}, {mad, "mad", Unit::alu, 3}, {lrp, "lrp", Unit::alu, 3}, {jmpi, "jmpi", Unit::flow},
    {if_, "if", Unit::flow}, {else_, "else", Unit::flow}, {endif, "endif", Unit::flow}, {while_, "while", Unit::flow},
    {break_, "break", Unit::flow}, {cont, "cont", Unit::flow}, {halt, "halt", Unit::flow}, {call, "call", Unit::flow},
    {ret, "ret", Unit::flow}, {goto_, "goto", Unit::flow, 0, 80}, {join, "join", Unit::flow, 0, 80},
    {Opcode::send, "send", Unit::send}, {sendc, "sendc", Unit::send}, {sends, "sends", Unit::send, 0, 90},
    {Opcode::wait, "wait", Unit::other}, {nop, "nop", Unit::other},
};
constexpr std::string_view math_mnemonics[] = {"math", "inv", "log", "exp", "sqt", "rsqt", "sin", "cos", "math", "fdiv",
                                               "pow", "idiv", "iqot", "irem", "invm", "rsqtm"};
// clang-format on

class Decoder {
 public:
  Decoder(NativeBits native, const Chip& chip) : native_(native), chip_(chip), gen8_(chip.version >= 80) {}

  Instruction run(unsigned length) {
    in_.length = length;
    in_.opcode = static_cast<Opcode>(get(6, 0));
    const auto* facts = std::ranges::find(opcode_facts, in_.opcode, &OpcodeFacts::opcode);
    if (facts == std::end(opcode_facts) || chip_.version < facts->first_version ||
        chip_.version > facts->last_version) {
      throw Fault("unknown opcode ", get(6, 0));
    }
    in_.unit = facts->unit;
    in_.source_count = facts->sources;
    header();
    if (in_.unit == Unit::flow) branch();
    if (in_.unit == Unit::send) message();
    if (in_.unit == Unit::alu) arithmetic();
    note_flags();
    return in_;
  }

 private:
  uint32_t get(unsigned high, unsigned low) const { return bits(static_cast<uint64_t>(native_ >> low), high - low, 0); }
  bool bit(unsigned at) const { return get(at, at); }
  static uint8_t stride(unsigned code) { return code ? 1 << (code - 1) : 0; }

  void header() {
    if (get(23, 21) > 5) throw Fault("reserved execution size");
    in_.lanes = 1 << get(23, 21);
    in_.first_lane = get(13, 12) * 8 + (in_.lanes <= 4 && bit(gen8_ ? 11 : 47) ? 4 : 0);
    in_.align16 = bit(8);
    in_.no_mask = bit(gen8_ ? 34 : 9);
    in_.thread_switch = get(15, 14) == 2;
    in_.predicate = get(19, 16);
    in_.invert_predicate = bit(20);
    in_.writes_accumulator = bit(28);
    in_.saturate = bit(31);
    in_.flag = gen8_ ? get(33, 32) : in_.source_count == 3 ? get(34, 33) : get(90, 89);
  }

  void note_flags() {
    const auto bit_of = [](const Operand& operand) -> unsigned {
      const unsigned within = operand.origin - place::flags;
      return operand.file != File::architecture ? 0
             : within < 8                       ? 1 << within / 4
                                                : (operand.origin == place::notification) * notification_bit;
    };
    if (in_.predicate != 0) in_.flags_read = 1 << in_.flag / 2;
    for (const Operand& from : in_.sources) in_.flags_read |= bit_of(from);
    in_.flags_written = bit_of(in_.destination);
    if (in_.condition != Condition::none && in_.opcode != sel && in_.opcode != csel)
      in_.flags_written |= 1 << in_.flag / 2;
  }

  void branch() {
    if (in_.opcode == ret) {
      in_.sources[0] = source(0);
    } else if (in_.opcode == jmpi) {
      if (file_code(1) != 3) throw Fault("the simulator has no jmpi through a register");
      // The manual gives Gen7 a dword too, but Beignet leaves other bits in its high word.
      in_.jip = chip_.version == 70 ? sign_extend(get(111, 96), 16) * 8 : static_cast<int32_t>(get(127, 96));
      in_.jip += in_.length;
    } else {
      in_.jip = gen8_ ? static_cast<int32_t>(get(127, 96)) : sign_extend(get(111, 96), 16) * 8;
      in_.uip = gen8_ ? static_cast<int32_t>(get(95, 64)) : sign_extend(get(127, 112), 16) * 8;
      if (in_.opcode == call) in_.destination = destination();
    }
  }

  void message() {
    const auto whole = [](bool general, unsigned number) {
      return Operand{.file = general ? File::general : File::null,
                     .origin = static_cast<int16_t>(number * place::register_size)};
    };
    const bool split = in_.opcode == sends;
    in_.shared_function = get(27, 24);
    in_.end_of_thread = bit(127);
    in_.descriptor = get(126, 96);
    in_.descriptor_in_register = split ? bit(77) : file_code(1) != 3;
    in_.destination = whole(split ? bit(35) : file_code(-1) == 1, get(60, 53));
    in_.sources[0] = whole(split || file_code(0) == 1, get(76, 69));
    if (!split) return;
    in_.sources[1] = whole(bit(36), get(51, 44));
    in_.extended_descriptor_in_register = bit(61);
    in_.sources[1].address_register = get(82, 80);
    in_.second_payload_length = get(67, 64);
  }

  void arithmetic() {
    if (in_.opcode == math) {
      in_.function = static_cast<MathFunction>(get(27, 24));
      if (in_.function < MathFunction::fdiv) in_.source_count = 1;
    } else {
      in_.condition = static_cast<Condition>(get(27, 24));
    }
    if (in_.source_count == 3) {
      ternary();
    } else {
      if (in_.align16) throw Fault("the simulator has Align16 only for three-source instructions");
      in_.destination = destination();
      for (unsigned i = 0; i < in_.source_count; ++i) in_.sources[i] = source(i);
    }
    if (in_.opcode == f32to16) in_.destination.type = Type::hf;
    if (in_.opcode == f16to32) in_.sources[0].type = Type::hf;
    in_.execution_type = in_.sources[0].type;
    for (unsigned i = 1; i < in_.source_count; ++i) {
      if (size_of(in_.sources[i].type) > size_of(in_.execution_type)) in_.execution_type = in_.sources[i].type;
    }
  }

  /// Operand -1 is the destination. The type's code follows the file's.
  unsigned file_bit(int operand) const {
    return (gen8_ ? std::array{35, 41, 89} : std::array{32, 37, 42})[operand + 1];
  }
  unsigned file_code(int operand) const { return get(file_bit(operand) + 1, file_bit(operand)); }
  unsigned type_code(int operand) const { return get(file_bit(operand) + (gen8_ ? 5 : 4), file_bit(operand) + 2); }

  Type register_type(int operand) const {
    if (type_code(operand) > 10) throw Fault("reserved register type");
    return static_cast<Type>(type_code(operand));
  }

  static void locate(Operand& operand, unsigned file, unsigned number, unsigned byte) {
    if (file == 1) {
      operand.file = File::general;
      operand.origin = number * place::register_size + byte;
      return;
    }
    if (file != 0) throw Fault("reserved register file");
    if (number == 0) return;
    static constexpr std::pair<uint8_t, unsigned> places[] = {
        {0x10, place::address},  {0x20, place::accumulator}, {0x21, place::accumulator + place::register_size},
        {0x30, place::flags},    {0x31, place::flags + 4},   {0x40, place::channel_enables},
        {0x70, place::state},    {0x80, place::control},     {0x90, place::notification},
        {0xc0, place::timestamp}};
    const auto* found = std::ranges::find_if(places, [&](const auto& entry) { return entry.first == number; });
    if (found == std::end(places)) throw Fault("the simulator has no architecture register ", hex(number));
    operand.file = File::architecture;
    operand.origin = found->second + byte;
  }

  /// The 13 bits at `low` hold a register and subregister, or an address register and an offset.
  void address(Operand& operand, unsigned file, unsigned low, unsigned sign_bit) const {
    operand.indirect = bit(low + 15);
    if (!operand.indirect) return locate(operand, file, get(low + 12, low + 5), get(low + 4, low));
    operand.file = File::general;
    operand.address_register = get(low + 12, low + (gen8_ ? 9 : 10));
    operand.origin = sign_extend(gen8_ ? get(low + 8, low) | bit(sign_bit) << 9 : get(low + 9, low), 10);
  }

  void lay_out(Operand& operand) const {
    operand.packed = operand.scalar = !operand.address_per_row;
    for (unsigned lane = 0; lane < in_.lanes; ++lane) {
      const unsigned element = lane / operand.width * operand.vertical + lane % operand.width * operand.horizontal;
      operand.offsets[lane] = element * size_of(operand.type);
      operand.packed &= element == lane;
      operand.scalar &= element == 0;
    }
  }

  Operand destination() const {
    Operand operand{.type = register_type(-1), .width = 32, .horizontal = stride(get(62, 61))};
    address(operand, file_code(-1), 48, 47);
    lay_out(operand);
    return operand;
  }

  Operand source(int index) const {
    if (file_code(index) == 3) return immediate(type_code(index));
    const unsigned low = index == 0 ? 64 : 96;
    Operand operand{.type = register_type(index), .negate = bit(low + 14), .absolute = bit(low + 13)};
    address(operand, file_code(index), low, index == 0 ? 95 : 121);
    operand.horizontal = stride(get(low + 17, low + 16));
    operand.width = 1 << get(low + 20, low + 18);
    const unsigned vertical = get(low + 24, low + 21);
    operand.address_per_row = vertical == 15 && operand.indirect;
    if (operand.width > 16 || (vertical > 6 && !operand.address_per_row)) throw Fault("reserved region");
    operand.vertical = operand.address_per_row ? 0 : stride(vertical);
    lay_out(operand);
    return operand;
  }

  Operand immediate(unsigned code) const {
    using enum Type;
    enum : uint8_t { unsigned_vector = 4, float_vector, signed_vector };
    if (code > 11) throw Fault("reserved immediate type");
    Operand operand{.file = File::immediate, .type = std::array{ud, d, uw, w, uw, f, w, f, uq, q, df, hf}[code]};
    const uint32_t value = get(127, 96);
    uint8_t* bytes = operand.immediate.data();
    if (code == unsigned_vector || code == signed_vector) {
      for (unsigned i = 0; i < 8; ++i) {
        const unsigned nibble = bits(value, 4 * i + 3, 4 * i);
        store<uint16_t>(bytes + 2 * i, code == signed_vector ? sign_extend(nibble, 4) : nibble);
      }
      operand.width = 8;
    } else if (code == float_vector) {
      for (unsigned i = 0; i < 4; ++i) {  // A sign, three bits of exponent with a bias of 3, and four of fraction.
        const uint32_t magnitude = bits(value, 8 * i + 6, 8 * i);
        store(bytes + 4 * i,
              bits(value, 8 * i + 7, 8 * i + 7) << 31 | (magnitude ? (magnitude + (124 << 4)) << 19 : 0));
      }
      operand.width = 4;
    } else {
      store<uint64_t>(bytes, size_of(operand.type) == 8 ? static_cast<uint64_t>(native_ >> 64) : value);
    }
    operand.horizontal = operand.width > 1;
    // The manual wants a destination of words here. Intel's compiler also writes dwords, and expects every other word.
    if (operand.width == 8 && size_of(in_.destination.type) == 4) operand.horizontal = 2;
    lay_out(operand);
    return operand;
  }

  void ternary() {
    const auto type = [](unsigned code) {
      if (code > 4) throw Fault("reserved three-source type");
      return std::array{Type::f, Type::d, Type::ud, Type::df, Type::hf}[code];
    };
    if (!in_.align16) throw Fault("a three-source instruction must be Align16");
    Operand& to = in_.destination;
    to = {.type = type(gen8_ ? get(48, 46) : get(45, 44)), .width = 32, .horizontal = 1};
    locate(to, 1, get(63, 56), get(55, 53) * 4);
    lay_out(to);
    channel_enables(get(52, 49));
    for (unsigned i = 0; i < 3; ++i) {
      const unsigned low = 64 + 21 * i;
      const unsigned modifiers = (gen8_ ? 37 : 36) + 2 * i;
      Operand& from = in_.sources[i];
      from = {
          .type = type(gen8_ ? get(45, 43) : get(43, 42)), .negate = bit(modifiers + 1), .absolute = bit(modifiers)};
      if (gen8_ && i > 0 && bit(37 - i)) from.type = Type::hf;
      locate(from, 1, get(low + 19, low + 12), get(low + 11, low + 9) * 4);
      from.scalar = bit(low);
      from.packed = !from.scalar && get(low + 8, low + 1) == 0xe4;
      const unsigned size = size_of(from.type);
      for (unsigned lane = 0; lane < in_.lanes && !from.scalar; ++lane) {
        const unsigned channel = size == 8 ? lane % 2 * 2 : lane % 4;  // A double is a pair of channels.
        const unsigned swizzle = get(low + 2 + 2 * channel, low + 1 + 2 * channel);
        from.offsets[lane] = size == 8 ? lane / 2 * 16 + swizzle * 4 : (lane / 4 * 4 + swizzle) * size;
      }
    }
  }

  /// Compilers write a scalar as one channel of four. That runs here as the scalar instruction that it is.
  void channel_enables(unsigned mask) {
    if (mask == 15) return;
    const unsigned size = size_of(in_.destination.type);
    if (std::popcount(mask) != (size == 8 ? 2 : 1) || in_.lanes > 4) {
      throw Fault("the simulator has no partial channel enables, except for a scalar");
    }
    in_.destination.origin += std::countr_zero(mask) * std::min(size, 4U);
    in_.lanes = 1;
  }

  NativeBits native_;
  const Chip& chip_;
  bool gen8_;
  Instruction in_;
};

}  // namespace

Instruction decode(NativeBits native, unsigned length, const Chip& chip) { return Decoder(native, chip).run(length); }

Instruction decode(const uint8_t* bytes, const Chip& chip) {
  return is_compacted(bytes) ? decode(expand(load<uint64_t>(bytes), chip), 8, chip)
                             : decode(load<NativeBits>(bytes), 16, chip);
}

std::string_view mnemonic_of(const Instruction& in) {
  return in.opcode == math ? math_mnemonics[static_cast<int>(in.function)]
                           : std::ranges::find(opcode_facts, in.opcode, &OpcodeFacts::opcode)->name;
}

bool is_arithmetic_mnemonic(std::string_view name) {
  const auto* facts = std::ranges::find(opcode_facts, name, &OpcodeFacts::name);
  return facts != std::end(opcode_facts) ? facts->unit == Unit::alu : std::ranges::count(math_mnemonics, name) > 0;
}

}  // namespace cruller::sim
