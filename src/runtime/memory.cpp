#include "runtime/memory.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/device.h"

namespace cruller {

Storage::Storage(HostMemory host, size_t size, const Traits& traits)
    : host_(std::move(host)), size_(size), traits_(traits), host_only_(!traits.blank) {}

Storage::~Storage() {
  replicas_.clear();
  if (traits_.descriptor >= 0) close(traits_.descriptor);
}

void Storage::refresh_host() {
  if (host_current_) return;
  std::ranges::find(replicas_, true, &Replica::current)->memory->download(0, size_);
  host_current_ = true;
}

void Storage::claim_for_host(Use use) {
  const std::lock_guard lock(mutex_);
  if (use != Use::overwrite) refresh_host();
  if (use == Use::read) return;
  host_current_ = true;
  traits_.blank = false;
  for (Replica& replica : replicas_) replica.current = false;
  host_only_.store(true, std::memory_order_release);
}

DeviceMemory& Storage::on_device(Device& device, Use use) {
  const std::lock_guard lock(mutex_);
  auto replica = std::ranges::find(replicas_, &device, &Replica::device);
  if (replica == replicas_.end()) replica = replicas_.insert(replica, {&device, device.allocate(*this), false});
  host_only_.store(false, std::memory_order_release);
  if (!replica->current && use != Use::overwrite && !traits_.blank) {
    refresh_host();
    replica->memory->upload(0, size_);
  }
  if (use != Use::read) {
    host_current_ = traits_.blank = false;
    for (Replica& other : replicas_) other.current = false;
  }
  replica->current = true;
  return *replica->memory;
}

bool Storage::is_on(const Device& device) {
  const std::unique_lock lock(mutex_, std::try_to_lock);  // Whoever has it may be moving the bytes.
  if (!lock) return false;
  const auto replica = std::ranges::find(replicas_, &device, &Replica::device);
  return replica != replicas_.end() && replica->current;
}

void Storage::host_wrote(size_t offset, size_t size) {
  if (host_only_.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(mutex_);
  traits_.blank = false;
  for (Replica& replica : replicas_) {
    if (replica.current) replica.memory->upload(offset, size);
  }
}

void Storage::move_to_file(HostMemory mapping, int descriptor) {
  const std::lock_guard lock(mutex_);
  replicas_.clear();
  std::copy_n(host_.get(), size_, mapping.get());
  former_host_ = std::exchange(host_, std::move(mapping));
  traits_.descriptor = descriptor;
  traits_.padded = true;
  traits_.hidden = false;
}

}  // namespace cruller
