// The 128-bit instruction formats, with fields named as in "EU Instruction Fields".
#include "gen/encode/encode.h"

#include <bit>

#include "common/error.h"
#include "gen/encode/rules.h"

namespace cruller::gen {
namespace {

/// A field's lowest bit in each Encoding.
using Field = std::array<uint8_t, 2>;

constexpr Field AccessMode{8, 8}, MaskCtrl{9, 34}, QtrCtrl{12, 12}, ThreadCtrl{14, 14}, PredCtrl{16, 16},
    PredInv{20, 20};
constexpr Field ExecSize{21, 21}, CondModifier{24, 24}, AccWrCtrl{28, 28}, Saturate{31, 31}, FlagRegNum{90, 33};
constexpr Field DstRegFile{32, 35}, DstType{34, 37}, DstSubRegNum{48, 48}, DstRegNum{53, 53}, DstHorzStride{61, 61};
constexpr std::array<Field, 2> SrcRegFile = {{{37, 41}, {42, 89}}};
constexpr std::array<Field, 2> SrcType = {{{39, 43}, {44, 91}}};
constexpr Field BranchCtrl{28, 28}, Imm32{96, 96}, JIP{96, 96}, UIP{112, 64}, SFID{24, 24}, EOT{127, 127};

// From the start of a source's dword.
enum SourceField : uint8_t {
  SubRegNum = 0,
  RegNum = 5,
  Abs = 13,
  Negate = 14,
  AddrMode = 15,
  HorzStride = 16,
  Width = 18,
  VertStride = 21
};

// Three-source instructions.
constexpr Field TernarySrcType{42, 43}, TernaryDstType{44, 46}, TernaryFlagRegNum{34, 33}, TernarySrcMod{36, 37},
    TernaryDstChanEn{49, 49}, TernaryDstSubRegNum{53, 53}, TernaryDstRegNum{56, 56};
enum TernarySourceField : uint8_t { RepCtrl = 0, ChanSel = 1, TernarySubRegNum = 9, TernaryRegNum = 12 };

// Split sends.
enum SplitSendField : uint8_t {
  SendsDstRegFile = 35,
  SendsSrc1RegFile = 36,
  SendsSrc1RegNum = 44,
  ExtendedMessageLength = 64,
  SelReg32Desc = 77
};

constexpr uint8_t ip_register = 0xa0;

unsigned stride_code(unsigned stride) { return std::bit_width(stride); }

class InstructionEncoder {
 public:
  InstructionEncoder(const Instruction& in, const Generation& generation) : in_(in), generation_(generation) {}

  /// The distances are in bytes from the instruction.
  Native run(int32_t to_target, int32_t to_skip) {
    if (in_.opcode == Opcode::nop) return facts_of(in_.opcode).code;
    header();
    if (in_.is_flow()) {
      flow(to_target, to_skip);
    } else if (in_.is_send()) {
      in_.opcode == Opcode::sends ? split_send() : send();
    } else if (in_.opcode == Opcode::mad) {
      ternary();
    } else if (in_.opcode == Opcode::wait) {
      const Operand notification = architecture(n0, Type::ud);
      destination(notification, 1);
      source(0, notification);
    } else {
      destination(in_.destination, destination_stride(in_));
      for (unsigned i = 0; i < source_count(in_); ++i) source(i, in_.sources[i]);
    }
    return bits_;
  }

 private:
  void set(unsigned low, uint32_t value) { bits_ |= Native{value} << low; }
  void set(const Field& field, uint32_t value) { set(field[static_cast<int>(generation_.encoding)], value); }

  void header() {
    set(0, facts_of(in_.opcode).code);
    set(MaskCtrl, in_.no_mask);
    set(QtrCtrl, in_.first_lane / 8);
    set(ThreadCtrl, needs_switch(in_, generation_) ? 2 : 0);
    set(PredCtrl, in_.predicate != Predicate::none);
    set(PredInv, in_.predicate == Predicate::clear);
    set(ExecSize, std::countr_zero(in_.lanes));
    set(CondModifier, in_.opcode == Opcode::math ? static_cast<int>(in_.function) : static_cast<int>(in_.condition));
    set(AccWrCtrl, in_.opcode == Opcode::mach);
    set(Saturate, in_.saturate);
    set(in_.opcode == Opcode::mad ? TernaryFlagRegNum : FlagRegNum, in_.flag);
  }

  static unsigned file_code(const Operand& operand) {
    return operand.is_immediate() ? 3 : operand.file == File::general || operand.file == File::indirect;
  }
  static unsigned type_code(Type type) { return std::array{0, 1, 2, 3, 4, 5, 7, 10, 6, 6}[static_cast<int>(type)]; }
  static unsigned number_of(const Operand& operand) { return operand.value + operand.offset / register_size; }

  void destination(const Operand& to, unsigned stride) {
    set(DstRegFile, file_code(to));
    set(DstType, type_code(to.type));
    set(DstSubRegNum, to.offset % register_size);
    set(DstRegNum, number_of(to));
    set(DstHorzStride, stride_code(stride));
  }

  void source(unsigned index, const Operand& from) {
    set(SrcRegFile[index], file_code(from));
    set(SrcType[index], type_code(from.type));
    if (from.is_immediate()) {
      // A word is repeated in both halves. After an immediate, the absent source 1 has the same type.
      set(Imm32, from.type == Type::w || from.type == Type::uw ? (from.value & 0xffff) * 0x10001 : from.value);
      if (index == 0 && generation_.encoding == Encoding::gen7) set(SrcType[1], type_code(from.type));
      return;
    }
    const unsigned low = 64 + 32 * index;
    set(low + Abs, from.absolute);
    set(low + Negate, from.negate);
    if (from.file == File::indirect) {
      constexpr unsigned address_for_each_row = 15;
      set(low + AddrMode, 1);
      set(low + VertStride, from.is_scalar() ? 0 : address_for_each_row);
      return;
    }
    const Region region = source_region(from, in_.lanes);
    set(low + SubRegNum, from.offset % register_size);
    set(low + RegNum, number_of(from));
    set(low + HorzStride, stride_code(region.horizontal));
    set(low + Width, std::countr_zero(region.width));
    set(low + VertStride, stride_code(region.vertical));
  }

  void ternary() {
    constexpr unsigned xyzw = 0xe4;
    set(AccessMode, 1);
    const unsigned type = in_.destination.type == Type::df ? 3 : 0;
    set(TernarySrcType, type);
    set(TernaryDstType, type);
    set(TernaryDstChanEn, 15);
    set(TernaryDstSubRegNum, in_.destination.offset % register_size / 4);
    set(TernaryDstRegNum, number_of(in_.destination));
    for (unsigned i = 0; i < 3; ++i) {
      const Operand& from = in_.sources[i];
      const unsigned low = 64 + 21 * i;
      set(TernarySrcMod, (from.absolute | from.negate << 1) << 2 * i);
      set(low + RepCtrl, from.is_scalar());
      set(low + ChanSel, xyzw);
      set(low + TernarySubRegNum, from.offset % register_size / 4);
      set(low + TernaryRegNum, number_of(from));
    }
  }

  void send() {
    set(SFID, in_.message.function);
    destination(in_.destination.as(Type::ud), 1);
    source(0, in_.sources[0].as(Type::ud).strided(0));
    source(1, in_.sources[2].file == File::null ? immediate(in_.message.descriptor) : in_.sources[2]);
    set(EOT, in_.message.end_of_thread);
  }

  void split_send() {
    const bool in_register = in_.sources[2].file != File::null;
    set(SFID, in_.message.function);
    set(SendsDstRegFile, file_code(in_.destination));
    set(DstRegNum, number_of(in_.destination));
    set(64 + RegNum, number_of(in_.sources[0]));
    set(SendsSrc1RegFile, 1);
    set(SendsSrc1RegNum, number_of(in_.sources[1]));
    set(ExtendedMessageLength, in_.message.second_length);
    set(SelReg32Desc, in_register);
    set(Imm32, in_register ? 0 : in_.message.descriptor);
  }

  void flow(int32_t to_target, int32_t to_skip) {
    if (in_.opcode == Opcode::jmpi) {
      const Operand ip{.file = File::architecture, .value = ip_register};
      destination(ip, 1);
      source(0, ip);
      const int32_t distance = (to_target - 16) / static_cast<int>(generation_.jmpi_unit);
      // The chips that do not count it in bytes read only its low word.
      if (generation_.jmpi_unit > 1 && std::abs(distance) > INT16_MAX)
        throw Error("it is too long for the branches of ", generation_.target);
      return source(1, immediate(distance, Type::d));
    }
    const bool has_uip = in_.opcode == Opcode::goto_ || in_.opcode == Opcode::if_;
    const int32_t jip = in_.opcode == Opcode::while_ ? to_target : to_skip;
    destination({.type = Type::d}, 1);
    if (generation_.encoding == Encoding::gen8) {
      source(has_uip ? 0 : 1, immediate(0, Type::d));
      set(JIP, jip);
      if (has_uip) set(UIP, to_target);
      set(BranchCtrl, has_uip && to_target < 0);
      return;
    }
    if (std::max(std::abs(jip), has_uip ? std::abs(to_target) : 0) / 8 > INT16_MAX) {
      throw Error("it is too long for the branches of ", generation_.target);
    }
    source(0, {.type = Type::d});
    source(1, immediate(0, Type::w));
    set(JIP, static_cast<uint16_t>(jip / 8));
    if (has_uip) set(UIP, static_cast<uint16_t>(to_target / 8));
  }

  const Instruction& in_;
  const Generation& generation_;
  Native bits_ = 0;
};

template <class Word>
void append_word(std::string& code, Word word) {
  code.append(reinterpret_cast<const char*>(&word), sizeof word);
}

}  // namespace

bool needs_switch(const Instruction& in, const Generation& generation) {
  if (in.destination.file == File::architecture)
    return in.destination.value == sr0 || in.destination.value == cr0 || in.destination.value == n0;
  return generation.compare_needs_switch && in.opcode == Opcode::cmp && in.destination.file == File::null;
}

std::string encode(const Program& program) {
  const Generation& generation = *program.generation;
  std::string code;
  std::vector<int32_t> block_starts;
  struct Branch {
    const Instruction* instruction;
    int32_t at;
    uint32_t block;
  };
  std::vector<Branch> branches;  // They are never compacted, so they can be filled in last.
  for (const Block& block : program.blocks) {
    block_starts.push_back(static_cast<int32_t>(code.size()));
    for (const Instruction& in : block.instructions) {
      if (in.is_flow())
        branches.push_back({&in, static_cast<int32_t>(code.size()), static_cast<uint32_t>(block_starts.size() - 1)});
      const Native native = InstructionEncoder(in, generation).run(0, 0);
      const unsigned count = source_count(in);
      const bool compacts = !in.is_send() && count > 0;
      const auto shorter = compacts
                               ? compact(native, count == 3, in.sources[count - 1].is_immediate(), generation.encoding)
                               : std::nullopt;
      shorter ? append_word(code, *shorter) : append_word(code, native);
    }
  }
  for (const auto& [in, at, block] : branches) {
    // A join after which no lane can be waiting never skips, and names the next instruction.
    const int32_t to_skip = in->skip == block ? 16 : block_starts[in->skip] - at;
    const Native native = InstructionEncoder(*in, generation).run(block_starts[in->target] - at, to_skip);
    code.replace(at, sizeof native, reinterpret_cast<const char*>(&native), sizeof native);
  }
  return code;
}

}  // namespace cruller::gen
