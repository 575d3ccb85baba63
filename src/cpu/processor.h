// What the processor says of itself. Each instruction set has a file in processors/.
#pragma once

#include <string>

namespace cruller::cpu {

/// As Target::level counts. Only what every core has counts.
int processor_level();
/// What the lowest level needs.
std::string_view least_extension();
std::string processor_name();

struct Vendor {
  std::string name;
  unsigned pci_id;
};
Vendor processor_vendor();

}  // namespace cruller::cpu
