#include "jit/cpu/aarch64/aarch64.h"

#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/Support/TargetSelect.h>

#include "jit/cpu/aarch64/registers.h"
#include "jit/cpu/aarch64/relocations.h"
#include "jit/ir/generate_code.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class AArch64 final : public Isa {
 public:
  using Isa::Isa;

  TargetMachine& machine() const override {
    // Not a named core, which would bring the cryptographic instructions that a Raspberry Pi 4 lacks.
    const char* features = target.level >= 82 ? "+v8.2a,+dotprod,+fullfp16" : "+fix-cortex-a53-835769";
    return target_machine("aarch64-unknown-linux-gnu", "generic", features, [] {
      LLVMInitializeAArch64TargetInfo();
      LLVMInitializeAArch64Target();
      LLVMInitializeAArch64TargetMC();
      LLVMInitializeAArch64AsmPrinter();
    });
  }

  Value* round_to_int(IRBuilder<>& builder, Value* floats) const override {
    Type* type = floats->getType();
    return builder.CreateIntrinsic(Intrinsic::aarch64_neon_fcvtns, {type->getWithNewType(builder.getInt32Ty()), type},
                                   floats);
  }

  Value* sum_byte_differences(IRBuilder<>& builder, Value* a, Value* b) const override {
    Value* sums = builder.CreateBinaryIntrinsic(Intrinsic::aarch64_neon_uabd, a, b);
    for (unsigned bits = 16; bits <= 64; bits *= 2) {
      Type* wider = FixedVectorType::get(builder.getIntNTy(bits), 128 / bits);
      sums = builder.CreateIntrinsic(Intrinsic::aarch64_neon_uaddlp, {wider, sums->getType()}, sums);
    }
    return sums;
  }

  Value* pick_words(IRBuilder<>& builder, Value* low, Value* high, Value* numbers) const override {
    Type* words = numbers->getType();
    Type* bytes = FixedVectorType::get(builder.getInt8Ty(), register_bytes);
    Value* indices = builder.CreateAdd(builder.CreateMul(numbers, ConstantInt::get(words, 0x04040404)),
                                       ConstantInt::get(words, 0x03020100));
    const std::array operands = {builder.CreateBitCast(low, bytes), builder.CreateBitCast(high, bytes),
                                 builder.CreateBitCast(indices, bytes)};
    return builder.CreateBitCast(builder.CreateIntrinsic(Intrinsic::aarch64_neon_tbl2, bytes, operands), words);
  }

  bool looks_up_bytes(unsigned lanes) const override { return lanes >= 16; }
  /// `tbl` picks among four registers, and `tbx` does so for the indices that are in range and leaves the other lanes.
  Value* look_up_bytes(IRBuilder<>& builder, Value* table, Value* indices) const override {
    Type* bytes = FixedVectorType::get(builder.getInt8Ty(), register_bytes);
    SmallVector<Value*, 2> found(element_count(indices->getType()) / register_bytes);
    for (unsigned from = 0; from < 256; from += 4 * register_bytes) {
      Value* rows = builder.CreateIntrinsic(Intrinsic::aarch64_neon_ld1x4, {bytes, table->getType()},
                                            builder.CreatePtrAdd(table, builder.getInt64(from)));
      for (auto [i, part] : enumerate(found)) {
        SmallVector<Value*, 6> operands;
        if (part) operands.push_back(part);
        for (unsigned row = 0; row < 4; ++row) operands.push_back(builder.CreateExtractValue(rows, row));
        Value* own = neon::slice(builder, {indices, unsigned(i * register_bytes)}, register_bytes);
        operands.push_back(builder.CreateXor(own, from));
        part = builder.CreateIntrinsic(part ? Intrinsic::aarch64_neon_tbx4 : Intrinsic::aarch64_neon_tbl4, bytes,
                                       operands);
      }
    }
    return neon::join(builder, found);
  }

  void set_float_mode(IRBuilder<>& builder, bool flushes_denormals) const override {
    constexpr uint64_t flush_to_zero = 1 << 24;  // FPCR.FZ. Every other field's default is 0.
    builder.CreateIntrinsic(Intrinsic::aarch64_set_fpcr, {}, builder.getInt64(flushes_denormals ? flush_to_zero : 0));
  }

  void suit_code_generator(Function&) const override {}

  std::string_view jump_stub() const override {
    static constexpr char jump[16] = "\x50\0\0\x58\0\x02\x1f\xd6";  // ldr x16, .+8; br x16
    return {jump, sizeof jump};
  }

  Relocated relocate(uint32_t type, char* bytes, uint64_t place, uint64_t address) const override {
    return relocate_aarch64(type, bytes, place, address);
  }
  void make_detour(char* image, uint64_t place, uint64_t detour) const override {
    make_aarch64_detour(image, place, detour);
  }
};

}  // namespace

std::unique_ptr<Isa> make_aarch64(const Target& target) { return std::make_unique<AArch64>(target); }

}  // namespace cruller::jit
