#include "cli/machine.h"

namespace cruller::cli {

std::vector<const Target*> native_targets() {
  return {&find_target(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? "x86-64-v3" : "x86-64-v2")};
}

}  // namespace cruller::cli
