// libcruller-i915-sim.so: preloaded under any driver, it offers the simulator as /dev/dri/renderD128 and card0.
//
//   CRULLER_SIM_CHIP   The chip; skl if unset.
//   CRULLER_SIM_TRACE  A file to which each field of each batch is appended, and then the batch's counts.
//
// Other drivers would wait for ever on a batch that was stopped, so a fault is printed and ends the process.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <linux/dma-buf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "sim/chip.h"
#include "sim/simulator.h"

namespace {

using cruller::sim::Counters;
using cruller::sim::Simulator;
using cruller::sim::TracedField;

constexpr std::string_view node_path = "/dev/dri/renderD128";
constexpr std::string_view primary_path = "/dev/dri/card0";
constexpr int fault_status = 70;

template <class Function>
Function* next(Function*, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

[[noreturn]] void fail(const std::string& reason) {
  std::fprintf(stderr, "i915 simulator: %s\n", reason.c_str());
  _exit(fault_status);
}

const cruller::sim::Chip& chosen_chip() {
  const char* setting = std::getenv("CRULLER_SIM_CHIP");
  const std::string name = setting ? setting : "skl";
  const cruller::sim::Chip* chip = cruller::sim::find_chip(name);
  if (!chip) fail("CRULLER_SIM_CHIP is '" + name + "', not one of skl bxt bdw chv hsw ivb byt");
  return *chip;
}

/// One opening of a node. Its descriptor is a file of its own, so that the driver may duplicate it.
struct Client {
  std::unique_ptr<Simulator> simulator = Simulator::open(chosen_chip().name);
  struct stat identity{};
  bool is_primary;
  FILE* trace = nullptr;
  const Client* older = nullptr;

  Client(int file, bool is_primary) : is_primary(is_primary) {
    fstat(file, &identity);
    const char* path = std::getenv("CRULLER_SIM_TRACE");
    if (!path) return;
    static FILE* const shared_trace = std::fopen(path, "ae");
    trace = shared_trace;
    if (!trace) fail(std::string("cannot write ") + path);
    simulator->set_tracer([this](const TracedField& field) {
      std::fprintf(trace, "%s\t%s\t%" PRIu64 "\n", std::string(field.structure).c_str(),
                   std::string(field.name).c_str(), field.value);
    });
  }

  void execute_ended(const Counters& before) const {
    if (!simulator->last_fault().empty()) fail(simulator->last_fault());
    if (!trace) return;
    const Counters now = simulator->counters();
    std::fprintf(trace,
                 "counts\twork-items\t%" PRIu64 "\ncounts\tinstructions\t%" PRIu64 "\ncounts\tsends\t%" PRIu64 "\n",
                 now.work_items - before.work_items, now.instructions - before.instructions, now.sends - before.sends);
    std::fflush(trace);
  }
};

std::atomic<const Client*> newest_client;  // None is ever freed: drivers make ioctls from their exit handlers.

const Client* client_of(int file) {
  struct stat status{};
  if (!newest_client || file < 0 || fstat(file, &status) != 0) return nullptr;
  const Client* client = newest_client;
  while (client && (status.st_ino != client->identity.st_ino || status.st_dev != client->identity.st_dev))
    client = client->older;
  return client;
}

int open_path(const char* path, int flags, mode_t mode) try {
  if (!path || !std::string_view(path).starts_with("/dev/dri/")) return openat(AT_FDCWD, path, flags, mode);
  if (path != node_path && path != primary_path) {
    errno = ENOENT;
    return -1;
  }
  const int file = memfd_create("i915", MFD_CLOEXEC);
  if (file < 0) return file;
  auto* client = new Client(file, path == primary_path);
  while (!newest_client.compare_exchange_weak(client->older, client)) {
  }
  return file;
} catch (const std::exception& error) {
  fail(error.what());
}

mode_t mode_argument(int flags, va_list arguments) {
  return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

drmDevice* describe_device() {
  static drmPciBusInfo bus = {.domain = 0, .bus = 0, .dev = 2, .func = 0};
  static drmPciDeviceInfo info = {0x8086, chosen_chip().pci_id, 0x8086, 0, 0};
  static std::string primary(primary_path);
  static std::string render(node_path);
  static std::array<char*, DRM_NODE_MAX> nodes = {primary.data(), nullptr, render.data()};
  static drmDevice device = {nodes.data(), 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {.pci = &bus}, {.pci = &info}};
  return &device;
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const mode_t mode = mode_argument(flags, arguments);
  va_end(arguments);
  return open_path(path, flags, mode);
}
int open64(const char* path, int flags, ...) __attribute__((alias("open")));
int access(const char* path, int mode) noexcept {
  static auto* const real = next(access, "access");
  return std::string_view(path) == "/dev/dri/renderD128" ? 0 : real(path, mode);
}
int __open_2(const char* path, int flags) { return open_path(path, flags, 0); }
int __open64_2(const char* path, int flags) { return open_path(path, flags, 0); }

DIR* opendir(const char* path) {
  static auto* const real = next(opendir, "opendir");
  if (!std::string_view(path).starts_with("/dev/dri")) return real(path);
  errno = ENOENT;  // Real GPUs stay hidden.
  return nullptr;
}

int ioctl(int file, unsigned long request, ...) noexcept {
  static auto* const real = next(ioctl, "ioctl");
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (request == DMA_BUF_IOCTL_SYNC && cruller::sim::sync_shared_file(file)) return 0;
  const Client* node = client_of(file);
  if (!node) return real(file, request, argument);
  const Counters before = node->simulator->counters();
  const int result = node->simulator->ioctl(request, argument);
  if (_IOC_NR(request) == _IOC_NR(DRM_IOCTL_I915_GEM_EXECBUFFER2)) node->execute_ended(before);
  return result;
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  static auto* const real = next(mmap, "mmap");
  const Client* node = client_of(file);
  return node ? node->simulator->map(size, offset) : real(address, size, protection, flags, file, offset);
}
void* mmap64(void*, size_t, int, int, int, off64_t) noexcept __attribute__((alias("mmap")));

// Mesa and libva find their devices through libdrm, which would read sysfs.
int drmGetNodeTypeFromFd(int file) {
  const Client* client = client_of(file);
  return !client ? -1 : client->is_primary ? DRM_NODE_PRIMARY : DRM_NODE_RENDER;
}
int drmGetDevices2(uint32_t, drmDevicePtr devices[], int max_devices) {
  if (devices && max_devices > 0) devices[0] = describe_device();
  return 1;
}
int drmGetDevice2(int, uint32_t, drmDevicePtr* device) {
  *device = describe_device();
  return 0;
}
void drmFreeDevice(drmDevicePtr*) {}
void drmFreeDevices(drmDevicePtr[], int) {}

}  // extern "C"
