#include "jit/cpu/vectorise/elements.h"

#include <llvm/Analysis/VectorUtils.h>

#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

using Four = std::array<Value*, 4>;

/// Transposes 4x4 words in each 128 bits, with the eight shuffles that x86 has for it.
Four transpose(IRBuilder<>& builder, const Four& rows) {
  auto shuffle = [&](Value* a, Value* b, std::array<int, 4> pattern) {
    const int width = element_count(a->getType());
    SmallVector<int, 32> indices;
    for (int i = 0; i < width; ++i) indices.push_back(i / 4 * 4 + pattern[i % 4] % 4 + pattern[i % 4] / 4 * width);
    return builder.CreateShuffleVector(a, b, indices);
  };
  Value* low01 = shuffle(rows[0], rows[1], {0, 4, 1, 5});
  Value* low23 = shuffle(rows[2], rows[3], {0, 4, 1, 5});
  Value* high01 = shuffle(rows[0], rows[1], {2, 6, 3, 7});
  Value* high23 = shuffle(rows[2], rows[3], {2, 6, 3, 7});
  return {shuffle(low01, low23, {0, 1, 4, 5}), shuffle(low01, low23, {2, 3, 6, 7}),
          shuffle(high01, high23, {0, 1, 4, 5}), shuffle(high01, high23, {2, 3, 6, 7})};
}

/// Elements so narrow that shifts move them more cheaply than shuffles do: how many make a word, or else 1.
unsigned packing(Type* type, unsigned count) {
  const unsigned bits = type->getScalarSizeInBits();
  if (bits < 8 || bits >= 32 || !isPowerOf2_32(count)) return 1;
  return std::min(count, 32 / bits);
}

/// Whether a load or a store can do the shuffle, which must then be in its plainest form.
bool is_interleaved_by_access(const Packet& packet, unsigned count) {
  return packet.isa.has(Feature::neon) && count <= 4;
}

/// Takes one register of each element. Given more, LLVM would replace the shuffles with slower ones.
Value* interleave_words(Packet& packet, ArrayRef<Value*> elements) {
  IRBuilder<>& builder = packet.builder;
  SmallVector<Value*> rows;
  for (unsigned i = 0; i < elements.size(); i += 4)
    append_range(rows, transpose(builder, {elements[i], elements[i + 1], elements[i + 2], elements[i + 3]}));
  const unsigned width = element_count(rows[0]->getType());
  SmallVector<Value*> quarters;
  for (unsigned lane = 0; lane < width; ++lane) {
    for (unsigned i = 0; i < elements.size(); i += 4)
      quarters.push_back(builder.CreateShuffleVector(rows[i + lane % 4], createSequentialMask(lane / 4 * 4, 4, 0)));
  }
  return concatenate(packet, quarters);
}

SmallVector<int, 128> first_three_of_four(unsigned count) {
  SmallVector<int, 128> indices;
  for (unsigned i = 0; i < count; ++i) indices.push_back(i + i / 3);
  return indices;
}

}  // namespace

/// Whole words move apart into each 128 bits, and then the elements within them.
Value* pad_threes(Packet& packet, Value* threes) {
  IRBuilder<>& builder = packet.builder;
  if (auto* shuffle = dyn_cast<ShuffleVectorInst>(threes);
      shuffle && element_count(shuffle->getOperand(0)->getType()) == packet.lanes * 4 &&
      equal(shuffle->getShuffleMask(), first_three_of_four(packet.lanes * 3)))
    return shuffle->getOperand(0);
  const unsigned bits = threes->getType()->getScalarSizeInBits();
  const unsigned per_part = 128 / bits, word_count = packet.lanes * bits / 8;
  SmallVector<int, 128> across, within;
  for (unsigned i = 0; i < word_count; ++i) across.push_back(i / 4 * 3 + std::min(i % 4, 2U));
  for (unsigned i = 0; i < packet.lanes * 4; ++i) within.push_back(i - (i % per_part + 1) / 4);
  Value* words = builder.CreateBitCast(builder.CreateFreeze(threes),
                                       FixedVectorType::get(builder.getInt32Ty(), word_count * 3 / 4));
  Type* fours = FixedVectorType::get(threes->getType()->getScalarType(), packet.lanes * 4);
  return builder.CreateShuffleVector(builder.CreateBitCast(builder.CreateShuffleVector(words, across), fours), within);
}

Value* drop_fourths(Packet& packet, Value* fours) {
  return packet.builder.CreateShuffleVector(fours, first_three_of_four(packet.lanes * 3));
}

Value* take_element(Packet& packet, Value* whole, unsigned index) {
  IRBuilder<>& builder = packet.builder;
  Type* element = whole->getType()->getScalarType();
  const unsigned count = element_count(whole->getType()) / packet.lanes;
  const unsigned bits = element->getScalarSizeInBits();
  if (count == 1) return whole;
  if (auto* cast = dyn_cast<BitCastInst>(whole);
      is_interleaved_by_access(packet, count) && isa<LoadInst>(cast ? cast->getOperand(0) : whole))
    return builder.CreateShuffleVector(whole, createStrideMask(index, count, packet.lanes));
  if (count == 3 && (bits == 8 || bits == 16)) return take_element(packet, pad_threes(packet, whole), index);
  if (const unsigned per_word = packing(element, count); per_word > 1) {
    Type* words = FixedVectorType::get(builder.getIntNTy(bits * per_word), packet.lanes * count / per_word);
    Value* word = take_element(packet, builder.CreateBitCast(whole, words), index / per_word);
    Value* part =
        builder.CreateTrunc(builder.CreateLShr(word, index % per_word * bits), packet.widen(builder.getIntNTy(bits)));
    return builder.CreateBitCast(part, packet.widen(element));
  }
  if (bits == 32 && count % 4 == 0) {
    Four rows{};
    for (unsigned row = 0; row < 4; ++row) {
      SmallVector<int, 32> indices;
      for (unsigned i = 0; i < packet.lanes; ++i) indices.push_back((i / 4 * 4 + row) * count + index / 4 * 4 + i % 4);
      rows[row] = builder.CreateShuffleVector(whole, indices);
    }
    return transpose(builder, rows)[index % 4];
  }
  return pick_elements(packet, whole, createStrideMask(index, count, packet.lanes));
}

Value* pick_elements(Packet& packet, Value* whole, ArrayRef<int> indices) {
  IRBuilder<>& builder = packet.builder;
  const unsigned bits = whole->getType()->getScalarSizeInBits();
  const unsigned total_bits = bits * element_count(whole->getType());
  if (!packet.isa.has(Feature::word_permutations) || (bits != 8 && bits != 16) || total_bits % 32 != 0)
    return builder.CreateShuffleVector(whole, indices);
  // Only words can move across a register in one instruction. A shift for each lane does the rest.
  SmallVector<int, 32> words;
  Offsets shifts;
  for (int index : indices) {
    words.push_back(index * bits / 32);
    shifts.push_back(index * bits % 32);
  }
  Value* picked = builder.CreateShuffleVector(
      builder.CreateBitCast(whole, FixedVectorType::get(builder.getInt32Ty(), total_bits / 32)), words);
  Value* narrow = builder.CreateTrunc(builder.CreateLShr(picked, offsets_constant(builder.getInt32Ty(), shifts)),
                                      packet.widen(builder.getIntNTy(bits)));
  return builder.CreateBitCast(narrow, packet.widen(whole->getType()->getScalarType()));
}

Value* concatenate(Packet& packet, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(packet.builder, vectors);
}

Value* by_register(Packet& packet, ArrayRef<Value*> operands, function_ref<Value*(SmallVector<Value*>&)> apply) {
  const unsigned count = element_count(operands[0]->getType());
  const unsigned width = MinAlign(count, packet.isa.register_bytes * 8 / operands[0]->getType()->getScalarSizeInBits());
  SmallVector<Value*> results;
  for (unsigned at = 0; at < count; at += width) {
    SmallVector<Value*> parts;
    for (Value* operand : operands)
      parts.push_back(packet.builder.CreateShuffleVector(operand, createSequentialMask(at, width, 0)));
    results.push_back(apply(parts));
  }
  return concatenate(packet, results);
}

Value* join_elements(Packet& packet, ArrayRef<Value*> elements) {
  IRBuilder<>& builder = packet.builder;
  Type* element = elements[0]->getType()->getScalarType();
  const unsigned count = elements.size();
  const unsigned bits = element->getScalarSizeInBits();
  if (count == 1) return elements[0];
  if (is_interleaved_by_access(packet, count))
    return builder.CreateShuffleVector(concatenate(packet, elements), createInterleaveMask(packet.lanes, count));
  if (const unsigned per_word = packing(element, count); per_word > 1) {
    Type* word_type = packet.widen(builder.getIntNTy(bits * per_word));
    SmallVector<Value*> words(count / per_word, Constant::getNullValue(word_type));
    for (const auto& [i, part] : enumerate(elements)) {
      if (isa<UndefValue>(part)) continue;
      Value* wide = builder.CreateZExt(builder.CreateBitCast(part, packet.widen(builder.getIntNTy(bits))), word_type);
      words[i / per_word] = builder.CreateOr(builder.CreateShl(wide, i % per_word * bits), words[i / per_word]);
    }
    return builder.CreateBitCast(join_elements(packet, words), FixedVectorType::get(element, packet.lanes * count));
  }
  if (bits == 32 && count % 4 == 0) {
    return by_register(packet, elements, [&](SmallVector<Value*>& parts) { return interleave_words(packet, parts); });
  }
  if (count % 3 == 0 && isPowerOf2_32(count / 3) && (bits == 8 || bits == 16)) {
    // Each three as four, which leaves 12 bytes to close up in each 128 bits, and then whole words to close up across
    // them.
    SmallVector<Value*> fours;
    for (unsigned i = 0; i < count; i += 3)
      fours.append({elements[i], elements[i + 1], elements[i + 2], PoisonValue::get(elements[0]->getType())});
    Value* padded = join_elements(packet, fours);
    const unsigned per_part = 128 / bits, word_count = packet.lanes * fours.size() * bits / 32;
    SmallVector<int, 128> within;
    for (unsigned i = 0; i < packet.lanes * fours.size(); ++i)
      within.push_back(i % per_part < per_part * 3 / 4 ? int(i + i % per_part / 3) : -1);
    Value* words = builder.CreateBitCast(builder.CreateShuffleVector(padded, within),
                                         FixedVectorType::get(builder.getInt32Ty(), word_count));
    return builder.CreateBitCast(builder.CreateShuffleVector(words, first_three_of_four(word_count * 3 / 4)),
                                 FixedVectorType::get(element, packet.lanes * count));
  }
  return builder.CreateShuffleVector(concatenateVectors(builder, elements), createInterleaveMask(packet.lanes, count));
}

}  // namespace cruller::jit
