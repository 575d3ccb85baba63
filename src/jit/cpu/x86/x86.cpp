#include "jit/cpu/x86/x86.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/TargetSelect.h>

#include "jit/cpu/x86/byte_tables.h"
#include "jit/cpu/x86/llvm_faults.h"
#include "jit/ir/generate_code.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class X86 final : public Isa {
 public:
  using Isa::Isa;

  TargetMachine& machine() const override {
    // LLVM would split a gather into branches and scalar loads, and a wide load that may be unaligned into two.
    const char* features =
        has_avx2() ? "-prefer-256-bit,+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle"
                   : "-slow-unaligned-mem-16";
    return target_machine("x86_64-unknown-linux-gnu", target.name, features, [] {
      LLVMInitializeX86TargetInfo();
      LLVMInitializeX86Target();
      LLVMInitializeX86TargetMC();
      LLVMInitializeX86AsmPrinter();
    });
  }

  Value* round_to_int(IRBuilder<>& builder, Value* floats) const override {
    const unsigned width = element_count(floats->getType());
    if (width < 16)
      return builder.CreateIntrinsic(width == 8 ? Intrinsic::x86_avx_cvt_ps2dq_256 : Intrinsic::x86_sse2_cvtps2dq, {},
                                     floats);
    Value* zeros = Constant::getNullValue(FixedVectorType::get(builder.getInt32Ty(), width));
    Value* current_rounding = builder.getInt32(4);
    return builder.CreateIntrinsic(Intrinsic::x86_avx512_mask_cvtps2dq_512, {},
                                   {floats, zeros, builder.getInt16(UINT16_MAX), current_rounding});
  }

  Value* sum_byte_differences(IRBuilder<>& builder, Value* a, Value* b) const override {
    const Intrinsic::ID sum = has_avx512() ? Intrinsic::x86_avx512_psad_bw_512
                              : has_avx2() ? Intrinsic::x86_avx2_psad_bw
                                           : Intrinsic::x86_sse2_psad_bw;
    return builder.CreateIntrinsic(sum, {}, {a, b});
  }

  Value* pick_words(IRBuilder<>& builder, Value* low, Value* high, Value* numbers) const override {
    if (has_avx512()) {
      const Intrinsic::ID pick = element_count(numbers->getType()) == 16 ? Intrinsic::x86_avx512_vpermi2var_d_512
                                                                         : Intrinsic::x86_avx512_vpermi2var_d_256;
      return builder.CreateIntrinsic(pick, {}, {low, numbers, high});
    }
    low = builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {}, {low, numbers});
    high = builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {}, {high, numbers});
    return builder.CreateSelect(builder.CreateIsNeg(builder.CreateShl(numbers, 28)), high, low);
  }

  bool looks_up_bytes(unsigned lanes) const override { return has_avx512() || (has_avx2() && lanes == 32); }
  Value* look_up_bytes(IRBuilder<>& builder, Value* table, Value* indices) const override {
    return (has_avx512() ? look_up_by_words : look_up_by_rows)(builder, table, indices);
  }

  void set_float_mode(IRBuilder<>& builder, bool flushes_denormals) const override {
    // Intel's Software Developer's Manual, volume 1, 10.2.3.
    constexpr uint32_t default_mxcsr = 0x1f80, flush_to_zero = 0x8000, denormals_are_zeros = 0x40;
    BasicBlock& start = builder.GetInsertBlock()->getParent()->front();
    Value* word = IRBuilder<>(&start, start.begin()).CreateAlloca(builder.getInt32Ty());
    builder.CreateStore(builder.getInt32(default_mxcsr | (flushes_denormals ? flush_to_zero | denormals_are_zeros : 0)),
                        word);
    builder.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {}, word);
  }

  void suit_code_generator(Function& function) const override {
    // LLVM does not realign a stack for spills alone, and then they straddle cache lines.
    if (has_avx2()) function.addFnAttr(Attribute::getWithStackAlignment(function.getContext(), Align(register_bytes)));
    avoid_llvm_faults(function);
  }

  std::string_view jump_stub() const override {
    static constexpr char jump[16] = "\xff\x25\x02\0\0\0\xcc\xcc";  // jmp *2(%rip)
    return {jump, sizeof jump};
  }

  Relocated relocate(uint32_t type, char* bytes, uint64_t place, uint64_t address) const override {
    if (type == ELF::R_X86_64_64) {
      support::endian::write64le(bytes, address);
      return Relocated::absolute;
    }
    if (type != ELF::R_X86_64_PC32 && type != ELF::R_X86_64_PLT32) return Relocated::unknown;
    support::endian::write32le(bytes, address - place);
    return Relocated::relative;
  }

 private:
  bool has_avx2() const { return target.level >= 3; }
  bool has_avx512() const { return target.level >= 4; }
};

}  // namespace

std::unique_ptr<Isa> make_x86(const Target& target) { return std::make_unique<X86>(target); }

}  // namespace cruller::jit
