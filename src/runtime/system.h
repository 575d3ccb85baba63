// What the runtime asks of Linux.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cruller {

/// A GPU's page, and the smallest that the host may have.
inline constexpr size_t page_size = 4096;
/// What the host's mappings are made of. On Arm it may be 16 or 64 KiB.
size_t host_page_size();

/// For each turn of a loop that waits for another thread.
inline void pause_in_spin() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("isb");  // `yield` takes no time on most cores.
#endif
}

uint64_t physical_memory();

/// The clock of event profiling and of traces.
uint64_t now_ns();

/// Starts a detached thread that takes none of the host's signals, with a stack as large as glibc's usual one. False if
/// the system has no more to give.
bool start_thread(const char* name, void* (*body)(void*), void* argument);

/// The processors that this process can keep busy, given its affinity and its cgroup's quota. Reads /proc and /sys.
unsigned usable_processors();

/// The whole processors that the CPU quotas of a cgroup and its ancestors allow, if there is a quota.
/// `membership` is the text of /proc/self/cgroup, and `root` is where the hierarchies are mounted.
std::optional<unsigned> cgroup_processors(const std::string& membership, const std::string& root);

/// Starts or ends the processor's access to a mapped dma-buf. `edge` is DMA_BUF_SYNC_START or _END. A start waits for
/// the fences of other writers, and of readers too if this access `writes`. Other files have no need of it. Throws
/// ClError.
void sync_dma_buf(int descriptor, uint64_t edge, bool writes = true);

/// The start of a file in /proc or /sys, or nothing if it cannot be read.
std::string read_system_file(const std::string& path);
/// A file below /sys/devices/system/cpu/cpuN, for each processor that has it.
std::vector<std::string> read_file_of_each_processor(const std::string& name);

}  // namespace cruller
