#pragma once

#include "support/process.h"

namespace cruller::test {

/// A program of the cross build.
inline std::filesystem::path for_board(const char* path) { return source_dir() / "build-aarch64" / path; }

/// The best target of the core that QEMU is to be.
inline std::string board_target() {
  const char* core = std::getenv("QEMU_CPU");
  if (!core) throw std::runtime_error("QEMU_CPU is not set; scripts/test --arch aarch64 runs these tests");
  return core == std::string_view("cortex-a76") ? "aarch64-v8.2" : "aarch64";
}

}  // namespace cruller::test
