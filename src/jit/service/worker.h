#pragma once

#include <string>

namespace cruller::jit {

/// This program's ELF build id.
std::string own_compiler_id();

/// Serves one request on wire::worker_descriptor, within `memory_limit` bytes, and ends the process.
[[noreturn]] void run_worker(size_t memory_limit);

}  // namespace cruller::jit
