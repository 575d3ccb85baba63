#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Module.h>

#include <cstring>

#include "common/error.h"
#include "jit/gen/lowering.h"
#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr const char* offset_attribute = "cruller-offset";

void write_initialiser(const Constant& value, uint32_t at, const DataLayout& layout, gen::CodeImage& image) {
  if (value.isNullValue() || isa<UndefValue>(value)) return;
  Type* type = value.getType();
  const auto write = [&](const void* bytes, size_t size) {
    if (image.data.size() < at + size) image.data.resize(at + size);
    std::memcpy(&image.data[at], bytes, size);
  };
  GlobalValue* base = nullptr;
  APInt number;
  if (const auto* array = dyn_cast<ConstantDataSequential>(&value)) {
    write(array->getRawDataValues().data(), array->getRawDataValues().size());
  } else if (isa<ConstantInt, ConstantFP>(value)) {
    number = isa<ConstantInt>(value) ? value.getUniqueInteger() : cast<ConstantFP>(value).getValue().bitcastToAPInt();
    write(number.getRawData(), layout.getTypeStoreSize(type));
  } else if (isa<ConstantAggregate>(value)) {
    for (unsigned i = 0; i < value.getNumOperands(); ++i) {
      const Constant& element = *value.getAggregateElement(i);
      const uint64_t offset = type->isStructTy() ? layout.getStructLayout(cast<StructType>(type))->getElementOffset(i)
                                                 : i * layout.getTypeAllocSize(element.getType());
      write_initialiser(element, at + offset, layout, image);
    }
  } else if (IsConstantOffsetFromGlobal(const_cast<Constant*>(&value), base, number, layout)) {
    const uint32_t address = data_offset(*cast<GlobalVariable>(base)) + number.getSExtValue();
    write(&address, sizeof address);
    image.data_fixups.push_back(at);
  } else if (const auto* expression = dyn_cast<ConstantExpr>(&value); expression && expression->isCast()) {
    write_initialiser(*expression->getOperand(0), at, layout, image);
  } else {
    throw Error("a variable's initial value is too complex an expression");
  }
}

}  // namespace

uint32_t reserve_bytes(uint64_t& used, uint64_t size, Align alignment) {
  constexpr uint64_t max_variables_size = 1 << 30;
  const uint64_t offset = alignTo(used, alignment);
  used = offset + size;
  if (used > max_variables_size) throw Error("the variables take ", used, " bytes, more than the device can hold");
  return offset;
}

uint32_t data_offset(const GlobalVariable& variable) {
  uint32_t offset = 0;
  return variable.getAttribute(offset_attribute).getValueAsString().getAsInteger(10, offset) ? 0 : offset;
}

void lay_out_data(Module& module, ProgramBinary& binary) {
  const DataLayout& layout = module.getDataLayout();
  uint64_t used = 0;
  for (GlobalVariable& variable : module.globals()) {
    const uint64_t size = layout.getTypeAllocSize(variable.getValueType());
    if (variable.getAddressSpace() == global_space) binary.global_variable_size += size;
    if (variable.getAddressSpace() == local_space || variable.use_empty() || !variable.hasInitializer()) continue;
    variable.addAttribute(offset_attribute, concat(reserve_bytes(used, size, layout.getPreferredAlign(&variable))));
  }
  gen::CodeImage image;
  for (const GlobalVariable& variable : module.globals()) {
    if (variable.hasAttribute(offset_attribute))
      write_initialiser(*variable.getInitializer(), data_offset(variable), layout, image);
  }
  image.data_size = used;
  binary.code = encode(image);
}

}  // namespace cruller::jit
