// What Linux says of an Arm processor: Documentation/arch/arm64/elf_hwcaps.rst and cpu-feature-registers.rst.
#ifdef __aarch64__

#include <asm/hwcap.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "common/error.h"
#include "common/text.h"
#include "cpu/processor.h"
#include "runtime/system.h"

namespace cruller::cpu {
namespace {

/// The implementer and the part number of a main ID register.
struct Core {
  unsigned implementer, part;

  bool operator==(const Core&) const = default;
};
Core core_of(uint64_t midr) { return {unsigned(midr >> 24 & 0xff), unsigned(midr >> 4 & 0xfff)}; }

constexpr unsigned made_by_arm = 0x41;
constexpr std::pair<unsigned, std::string_view> arm_parts[] = {
    {0xd03, "Cortex-A53"},  {0xd04, "Cortex-A35"},  {0xd05, "Cortex-A55"},  {0xd07, "Cortex-A57"},
    {0xd08, "Cortex-A72"},  {0xd09, "Cortex-A73"},  {0xd0a, "Cortex-A75"},  {0xd0b, "Cortex-A76"},
    {0xd0c, "Neoverse N1"}, {0xd0d, "Cortex-A77"},  {0xd41, "Cortex-A78"},  {0xd42, "Cortex-A78AE"},
    {0xd46, "Cortex-A510"}, {0xd47, "Cortex-A710"}, {0xd80, "Cortex-A520"}, {0xd81, "Cortex-A720"}};

/// Each kind once: many boards have small cores and large ones.
std::vector<Core> kinds_of_core() {
  std::vector<Core> kinds;
  for (const std::string& text : read_file_of_each_processor("regs/identification/midr_el1")) {
    const Core core = core_of(std::strtoull(text.c_str(), nullptr, 16));
    if (std::ranges::find(kinds, core) == kinds.end()) kinds.push_back(core);
  }
  if (kinds.empty() && (getauxval(AT_HWCAP) & HWCAP_CPUID)) {
    uint64_t midr = 0;
    asm volatile("mrs %0, midr_el1" : "=r"(midr));
    kinds.push_back(core_of(midr));
  }
  return kinds;
}

}  // namespace

int processor_level() {
  const auto has = [offered = getauxval(AT_HWCAP)](unsigned long wanted) { return (offered & wanted) == wanted; };
  if (!has(HWCAP_FP | HWCAP_ASIMD)) return 0;
  return has(HWCAP_ATOMICS | HWCAP_CRC32 | HWCAP_ASIMDRDM | HWCAP_FPHP | HWCAP_ASIMDHP | HWCAP_ASIMDDP) ? 82 : 80;
}

std::string_view least_extension() { return "NEON"; }

std::string processor_name() {
  std::vector<std::string_view> names;
  for (const Core& core : kinds_of_core()) {
    for (const auto& [part, name] : arm_parts) {
      if (core == Core{made_by_arm, part}) names.push_back(name);
    }
  }
  return names.empty() ? "Arm processor" : "Arm " + join(names, " and ", [](std::string_view name) { return name; });
}

Vendor processor_vendor() { return {"Arm", 0x13b5}; }

}  // namespace cruller::cpu

#endif
