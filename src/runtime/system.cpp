#include "runtime/system.h"

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "common/text.h"
#include "runtime/arithmetic.h"
#include "runtime/opencl.h"

namespace cruller {
namespace {

std::optional<unsigned> quota_of_folder(const std::string& folder, bool unified) {
  const std::string text =
      unified ? read_system_file(folder + "/cpu.max")
              : read_system_file(folder + "/cpu.cfs_quota_us") + read_system_file(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);  // "max" and -1 mean none.
  const long long period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return std::nullopt;
  return divide_up(quota, period);
}

}  // namespace

size_t host_page_size() { return sysconf(_SC_PAGESIZE); }

uint64_t physical_memory() { return sysconf(_SC_PHYS_PAGES) * host_page_size(); }

uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

bool start_thread(const char* name, void* (*body)(void*), void* argument) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  // A fault in a kernel should still reach the host's crash handler.
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  // musl gives 128 KiB, and these threads run kernels and the host's callbacks.
  constexpr size_t least_stack = size_t{8} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t stack = 0;
  pthread_attr_getstacksize(&attributes, &stack);
  pthread_attr_setstacksize(&attributes, std::max(stack, least_stack));
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) {
    pthread_setname_np(thread, name);
    pthread_detach(thread);
  }
  return started;
}

// linux/dma-buf.h promises only coherent caches of the ioctl, and names poll as the way to wait for fences.
void sync_dma_buf(int descriptor, uint64_t edge, bool writes) {
  const auto again = [] { return errno == EINTR || errno == EAGAIN; };
  pollfd fences{descriptor, static_cast<short>(writes ? POLLOUT : POLLIN), 0};
  while (edge == DMA_BUF_SYNC_START && poll(&fences, 1, -1) < 0 && again()) {
  }
  dma_buf_sync request{edge | (writes ? DMA_BUF_SYNC_RW : DMA_BUF_SYNC_READ)};
  while (ioctl(descriptor, DMA_BUF_IOCTL_SYNC, &request) != 0 && errno != ENOTTY && errno != ENOSYS) {
    if (!again()) fail(CL_OUT_OF_RESOURCES, "cannot synchronise a dma-buf: ", std::strerror(errno));
  }
}

std::string read_system_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  char text[4096];
  const ssize_t size = read(file, text, sizeof text);
  close(file);
  return {text, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

std::vector<std::string> read_file_of_each_processor(const std::string& name) {
  std::vector<std::string> texts;
  for (unsigned number = 0;; ++number) {
    const std::string folder = concat("/sys/devices/system/cpu/cpu", number, "/");
    if (access(folder.c_str(), F_OK) != 0) return texts;
    if (std::string text = read_system_file(folder + name); !text.empty()) texts.push_back(std::move(text));
  }
}

std::optional<unsigned> cgroup_processors(const std::string& membership, const std::string& root) {
  std::optional<unsigned> least;
  for (const std::string& line : split(membership, '\n')) {  // id:controllers:path
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const bool unified = controllers.empty();
    if (!unified && std::ranges::count(split(controllers, ','), "cpu") == 0) continue;

    const std::string mount = unified ? root : root + "/cpu";
    for (std::string path = line.substr(second + 1);; path.resize(path.rfind('/'))) {
      if (auto quota = quota_of_folder(mount + path, unified)) least = std::min(*quota, least.value_or(*quota));
      if (path.size() <= 1 || path[0] != '/') break;
    }
  }
  return least;
}

unsigned usable_processors() {
  cpu_set_t allowed;
  // The main thread speaks for the process: the caller may be a thread that the host has pinned.
  const bool known = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0;
  const unsigned count = std::max<long>(known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN), 1);
  if (count == 1) return 1;
  return std::min(count, cgroup_processors(read_system_file("/proc/self/cgroup"), "/sys/fs/cgroup").value_or(count));
}

}  // namespace cruller
