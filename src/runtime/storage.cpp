#include "runtime/storage.h"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "runtime/device.h"

namespace cruller {

Storage::Storage(HostMemory host, size_t size, const Traits& traits)
    : host_(std::move(host)),
      size_(size),
      traits_(traits),
      host_only_(!traits.blank),
      has_leftovers_(traits.leftovers) {}

Storage::~Storage() {
  replicas_.clear();
  if (traits_.descriptor >= 0) close(traits_.descriptor);
}

size_t Storage::find_replica(const Device& device) const {
  return std::ranges::find(replicas_, &device, &Replica::device) - replicas_.begin();
}

Storage::Segments::iterator Storage::split_at(size_t offset) {
  const auto next = segments_.upper_bound(offset);
  return segments_.try_emplace(next, offset, std::prev(next)->second);
}

/// By way of the host.
void Storage::move(Segments::iterator segment, Holders to) {
  auto& [offset, holders] = *segment;
  if (holders == 0 || (holders & to)) return;
  const size_t size = std::next(segment)->first - offset;
  const auto side = [&](Holders bits) -> DeviceMemory& { return *replicas_[std::countr_zero(bits) - 1].memory; };
  if (!(holders & host_bit)) side(holders).download(offset, size);
  holders |= host_bit;
  if (to != host_bit) side(to).upload(offset, size);
  holders |= to;
}

void Storage::claim(Holders claimant, ByteRange range, Use use) {
  if (traits_.image && range.size != size_) {
    range = {0, size_};
    use = std::min(use, Use::update);
  }
  const size_t end = std::min(range.offset + range.size, size_);
  auto segment = split_at(range.offset);
  split_at(end);
  for (;; segment = std::next(segment)) {
    const size_t start = segment->first;
    if (start < end && use != Use::overwrite) move(segment, claimant);
    if (start < end && use != Use::read) segment->second = claimant;
    if (start != 0 && start != size_ && std::prev(segment)->second == segment->second)
      segment = std::prev(segments_.erase(segment));
    if (start == end) return;
  }
}

void Storage::clear_leftovers(std::span<const ByteRange> ranges) {
  if (!has_leftovers()) return;
  for (const ByteRange& range : ranges) clear_host_memory(host_.get() + range.offset, range.size);
  has_leftovers_.store(false, std::memory_order_relaxed);
}

void Storage::clear_only(std::span<const ByteRange> ranges) {
  const std::lock_guard lock(mutex_);
  clear_leftovers(ranges);
}

void Storage::claim_for_host(ByteRange range, Use use) {
  const std::lock_guard lock(mutex_);
  const size_t end = use == Use::overwrite ? std::min(range.offset + range.size, size_) : range.offset;
  clear_leftovers({{{0, range.offset}, {end, size_ - end}}});
  if (!segments_.empty()) claim(host_bit, range, use);
  if (use == Use::read) return;
  traits_.blank = false;
  const bool has_all = segments_.empty() || (segments_.size() == 2 && segments_.begin()->second == host_bit);
  host_only_.store(has_all, std::memory_order_release);
}

DeviceMemory& Storage::on_device(Device& device, ByteRange range, Use use) {
  const std::lock_guard lock(mutex_);
  clear_leftovers({{{0, size_}}});
  const size_t replica = find_replica(device);
  if (replica == replicas_.size()) {
    require(bit_of(replica) != 0, CL_MEM_OBJECT_ALLOCATION_FAILURE, "a memory object is on too many devices");
    replicas_.push_back({&device, device.allocate(*this)});
  }
  if (segments_.empty()) segments_ = {{0, traits_.blank ? 0 : host_bit}, {size_, 0}};
  host_only_.store(false, std::memory_order_release);
  claim(bit_of(replica), range, use);
  return *replicas_[replica].memory;
}

bool Storage::is_on(const Device& device, ByteRange range) {
  const std::unique_lock lock(mutex_, std::try_to_lock);  // Whoever has it may be moving the bytes.
  const size_t replica = lock ? find_replica(device) : 0;
  if (!lock || replica == replicas_.size()) return false;
  return std::all_of(std::prev(segments_.upper_bound(range.offset)), segments_.lower_bound(range.offset + range.size),
                     [&](const auto& segment) { return segment.second == 0 || (segment.second & bit_of(replica)); });
}

void Storage::host_wrote(ByteRange range) {
  if (host_only_.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(mutex_);
  traits_.blank = false;
  if (segments_.empty()) return;
  if (!traits_.image) return claim(host_bit, range, Use::overwrite);
  // The host's version of the rest may have become stale since.
  Holders& holders = segments_.begin()->second;
  if (holders == 0) holders = host_bit;
  for (size_t replica = 0; replica < replicas_.size(); ++replica) {
    if (holders & bit_of(replica)) replicas_[replica].memory->upload(range.offset, range.size);
  }
}

void Storage::move_to_file(HostMemory mapping, int descriptor) {
  const std::lock_guard lock(mutex_);
  replicas_.clear();
  segments_.clear();
  traits_.blank = false;
  std::copy_n(host_.get(), size_, mapping.get());
  former_host_ = std::exchange(host_, std::move(mapping));
  traits_.descriptor = descriptor;
  traits_.padded = true;
  traits_.hidden = false;
}

}  // namespace cruller
