// The instructions that only rearrange values.
#include "gen/select/selector.h"

namespace cruller::gen {

Operands Selector::select_aggregate(const llvm::Instruction& instruction) {
  const bool inserts = llvm::isa<llvm::InsertElementInst, llvm::InsertValueInst>(instruction);
  llvm::Type* type = instruction.getOperand(0)->getType();
  unsigned first = 0;
  if (type->isVectorTy()) {
    const auto* index = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(inserts ? 2 : 1));
    if (!index) unsupported(instruction);
    first = index->getLimitedValue(llvm::cast<llvm::FixedVectorType>(type)->getNumElements() - 1) *
            part_count(type->getScalarType());
  } else {
    for (const unsigned index : inserts ? llvm::cast<llvm::InsertValueInst>(instruction).getIndices()
                                        : llvm::cast<llvm::ExtractValueInst>(instruction).getIndices()) {
      for (unsigned i = 0; i < index; ++i) first += part_count(llvm::ExtractValueInst::getIndexedType(type, i));
      type = llvm::ExtractValueInst::getIndexedType(type, index);
    }
  }
  Operands whole = parts(instruction.getOperand(0));
  if (!inserts) return {whole.begin() + first, whole.begin() + first + part_count(instruction.getType())};
  llvm::copy(parts(instruction.getOperand(1)), whole.begin() + first);
  return whole;
}

Operands Selector::select_bitcast(const llvm::Instruction& cast) {
  const auto piece_size = [&](llvm::Type* type) {
    const unsigned bits = type->getScalarSizeInBits();
    if (bits % 8 != 0 || (type->isVectorTy() && !std::has_single_bit(bits))) unsupported(cast);
    return std::min(std::bit_ceil(bits / 8), 4U);
  };
  const unsigned from = piece_size(cast.getOperand(0)->getType());
  const unsigned to = piece_size(cast.getType());
  Operands source = parts(cast.getOperand(0));
  if (from == to) return source;
  Operands result;
  for (unsigned at = 0; result.size() < part_count(cast.getType()); at += to) {
    if (to < from) {
      result.push_back(builder_.part(source[at / from], at % from, to));
    } else {
      result.push_back(
          pack({source.begin() + at / from, source.begin() + std::min<size_t>((at + to) / from, source.size())}, from));
    }
  }
  return result;
}

Operand Selector::pack(const Operands& pieces, unsigned piece_size) {
  Operands views;
  uint32_t constant_bits = 0;
  bool has_constant = false;
  bool adjacent = pieces.size() * piece_size != 3;
  for (const Operand& piece : pieces) {
    const Operand view = builder_.part(size_of(piece.type) < piece_size ? builder_.dword(piece) : piece, 0, piece_size);
    const unsigned byte = views.size() * piece_size;
    views.push_back(view);
    adjacent &=
        view.is_register() && view == views[0].plus(byte) && views[0].offset % (pieces.size() * piece_size) == 0;
    has_constant |= view.is_immediate();
    if (view.is_immediate()) constant_bits |= view.value << 8 * byte;
  }
  if (adjacent && views[0].stride != 2) return views[0].as(integer_type(pieces.size() * piece_size, false));
  if (llvm::all_of(views, [](const Operand& view) { return view.is_immediate(); })) return immediate(constant_bits);

  const Operand result = builder_.new_value(!llvm::all_of(views, [](const Operand& view) { return view.is_scalar(); }));
  const bool starts_a_dword = views[0].offset % 4 == 0 && views[0].stride != 2;
  builder_.copy(result, has_constant ? immediate(constant_bits) : starts_a_dword ? views[0].as(Type::ud) : views[0]);
  for (unsigned i = !has_constant; i < views.size(); ++i) {
    if (!views[i].is_immediate()) builder_.write(Opcode::mov, result.plus(i * piece_size).as(views[i].type), views[i]);
  }
  return result;
}

}  // namespace cruller::gen
