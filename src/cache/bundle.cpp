#include "cache/bundle.h"

#include <fcntl.h>

#include <map>

#include "cache/location.h"
#include "common/limits.h"
#include "common/packing.h"

namespace cruller::cache {
namespace {

constexpr uint64_t bundle_head_size = bundle_magic.size() + 2 * sizeof(uint32_t);
constexpr uint64_t bundle_slot_size = sizeof(Digest) + sizeof(uint64_t) + sizeof(uint32_t);

}  // namespace

struct Bundle::Slot {
  Digest key{};
  uint64_t offset = 0;
  uint32_t size = 0;

  void fields(auto& f) { f(key, offset, size); }
};

std::string write_bundle(std::vector<Entry> entries) {
  std::map<std::pair<Digest, std::string>, std::string> sorted;
  for (Entry& entry : entries) {
    if (entry.is_dropped_variant()) continue;
    std::optional<Seed> seed = read_seed(annex_of(entry.product, Annex::seed));
    const std::string provenance(annex_of(entry.product, Annex::provenance));
    entry.product = pack(encode(Product{"", entry.unpack_product().binary}));
    if (seed) {
      seed->ir.clear();
      entry.product += make_annex(Annex::seed, write_seed(*seed));
    }
    if (!provenance.empty()) entry.product += make_annex(Annex::provenance, provenance);
    sorted[{entry.keys.request, encode(entry.lookups) + entry.options}] = write_entry(entry);
  }
  std::string head = concat(bundle_magic, encode(bundle_version), encode(static_cast<uint32_t>(sorted.size())));
  std::string body;
  const uint64_t start = bundle_head_size + sorted.size() * bundle_slot_size;
  for (const auto& [order, bytes] : sorted) {
    head += encode(Bundle::Slot{order.first, start + body.size(), static_cast<uint32_t>(bytes.size())});
    body += bytes;
  }
  return head + body;
}

Bundle Bundle::open_file(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw Error("cannot read ", path, ": ", system_cause());
  if (!S_ISREG(status.st_mode)) throw Error(path, " is not a regular file");
  require_closed(path, status);
  return {path, std::move(file), {}, static_cast<uint64_t>(status.st_size)};
}

Bundle Bundle::in_memory(std::string_view bytes, std::string name) {
  return {std::move(name), Descriptor(), bytes, bytes.size()};
}

Bundle::Bundle(std::string name, Descriptor file, std::string_view memory, uint64_t size)
    : name_(std::move(name)), file_(std::move(file)), memory_(memory), size_(size) {
  const std::string head = read(0, std::min(size_, bundle_head_size));
  if (!head.starts_with(bundle_magic)) throw Error(name_, " is not a Cruller bundle");
  uint32_t version = 0;
  Reader(std::string_view(head).substr(bundle_magic.size()), name_)(version, count_);
  if (version != bundle_version) {
    throw Error(name_, " has format version ", version, ", and this Cruller reads version ", bundle_version);
  }
}

std::string Bundle::read(uint64_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset) throw Error(name_, " is cut short");
  std::string bytes = file_ ? read_at(file_.get(), offset, size) : std::string(memory_.substr(offset, size));
  if (bytes.size() != size) throw Error("cannot read all of ", name_);
  return bytes;
}

Bundle::Slot Bundle::slot_at(uint32_t index) const {
  return decode<Slot>(read(bundle_head_size + index * bundle_slot_size, bundle_slot_size), name_);
}

Entry Bundle::entry_at(const Slot& slot) const {
  if (slot.size > limits::unpacked_size) throw Error(name_, " is damaged: an entry has an impossible size");
  const std::string bytes = read(slot.offset, slot.size);
  try {
    Entry entry = read_entry(bytes);
    if (entry.keys.request != slot.key) throw Error("an entry is damaged: it is filed under the wrong key");
    return entry;
  } catch (const Error& error) {
    throw Error(name_, ": ", error.what());
  }
}

std::vector<Entry> Bundle::find(const Digest& request) const {
  uint32_t low = 0;
  for (uint32_t high = count_; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if (slot_at(middle).key < request) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  std::vector<Entry> found;
  for (Slot slot; low < count_ && (slot = slot_at(low)).key == request; ++low) found.push_back(entry_at(slot));
  return found;
}

std::vector<Entry> Bundle::entries() const {
  std::vector<Entry> all;
  uint64_t end = bundle_head_size + count_ * bundle_slot_size;
  for (uint32_t index = 0; index < count_; ++index) {
    const Slot slot = slot_at(index);
    if (slot.offset != end || (index > 0 && slot.key < all.back().keys.request)) {
      throw Error(name_, " is damaged: its index is out of order");
    }
    all.push_back(entry_at(slot));
    end += slot.size;
  }
  if (end != size_) throw Error(name_, " is damaged: it does not end with its last entry");
  return all;
}

}  // namespace cruller::cache
