// What CPUID says. The levels are those of the x86-64 psABI.
#ifdef __x86_64__

#include <cpuid.h>

#include <array>
#include <cstring>

#include "cpu/processor.h"

namespace cruller::cpu {
namespace {

struct CpuidLeaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

  // CPUID takes tens of microseconds in a virtual machine, so the caller checks that the leaf exists, and only once.
  explicit CpuidLeaf(unsigned leaf) { __cpuid_count(leaf, 0, eax, ebx, ecx, edx); }
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

constexpr unsigned ymm_state = 0b110;
constexpr unsigned zmm_state = 0b1110'0000;

bool system_saves(unsigned state) {
  unsigned low = 0;
  unsigned high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return has_all(low, state);
}

}  // namespace

int processor_level() {
  const unsigned basic = CpuidLeaf(1).ecx;
  if (!has_all(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B)) return 1;
  if (!has_all(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE | bit_OSXSAVE) || !system_saves(ymm_state)) return 2;
  // XSAVE's own leaf is 13, so a processor that has it has leaf 7.
  const unsigned extended = CpuidLeaf(7).ebx;
  if (!has_all(extended, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(CpuidLeaf(0x80000001).ecx, bit_LZCNT)) return 2;
  const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
  return has_all(extended, avx512) && system_saves(zmm_state) ? 4 : 3;
}

std::string_view least_extension() { return "SSE4.2"; }

std::string processor_name() {
  const std::array leaves{CpuidLeaf(0x80000002), CpuidLeaf(0x80000003), CpuidLeaf(0x80000004)};
  char text[sizeof leaves + 1] = {};
  std::memcpy(text, leaves.data(), sizeof leaves);
  std::string name = text;
  name.erase(0, name.find_first_not_of(' '));
  name.erase(name.find_last_not_of(' ') + 1);
  return name.empty() ? "x86-64 processor" : name;
}

Vendor processor_vendor() {
  const CpuidLeaf leaf(0);
  const std::array words{leaf.ebx, leaf.edx, leaf.ecx};
  const std::string name(reinterpret_cast<const char*>(words.data()), sizeof words);
  return {name, name == "AuthenticAMD" ? 0x1022U : name == "GenuineIntel" ? 0x8086U : 0U};
}

}  // namespace cruller::cpu

#endif
