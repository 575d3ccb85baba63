// This machine's devices, as a host program would find them.
#pragma once

#include <string>
#include <vector>

#include "common/target.h"

namespace cruller::cli {

struct Machine {
  struct Device {
    std::string name;
    const Target* target;
  };
  std::vector<Device> devices;
  std::vector<std::string> notes;  ///< On devices that are not offered.
};

const Machine& this_machine();
/// The targets of its devices, in their order. Throws Error if there is none.
std::vector<const Target*> native_targets();

}  // namespace cruller::cli
