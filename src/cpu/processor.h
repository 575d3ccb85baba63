// What CPUID says of the processor.
#pragma once

#include <string>

namespace cruller::cpu {

inline constexpr std::string_view instruction_set = "x86-64";

/// The microarchitecture level of the x86-64 psABI.
int processor_level();
std::string processor_name();

struct Vendor {
  std::string name;
  unsigned pci_id;
};
Vendor processor_vendor();

}  // namespace cruller::cpu
