// A sealed bundle: entries in one read-only file, which holds no source, time or place.
//
//   bundle = "CRULLBUN" version:u32 count:u32 slot* entry*
//   slot   = key:Digest offset:u64 size:u32          in order of key; `offset` counts from the start of the file
//
// An entry is as cache/entry.h says. It has a checksum and names its own key, so a damaged slot can only hide it.
#pragma once

#include <string>
#include <vector>

#include "cache/entry.h"
#include "common/files.h"

namespace cruller::cache {

inline constexpr std::string_view bundle_magic = "CRULLBUN";
inline constexpr uint32_t bundle_version = 1;

/// The same entries, in any order, give the same bytes. Of those that differ only in their compiler, the last stays.
/// Build logs are left out, since they quote the source, and so are the seeds' IR and variants that were dropped.
std::string write_bundle(std::vector<Entry> entries);

/// Every method throws Error, naming the bundle, if what it reads is damaged.
class Bundle {
 public:
  /// A file is read, not mapped: a mapping would kill the host if the file shrank.
  static Bundle open_file(const std::string& path);
  /// The bytes must outlive the bundle.
  static Bundle in_memory(std::string_view bytes, std::string name = "the bundle in memory");

  const std::string& name() const { return name_; }
  std::vector<Entry> find(const Digest& request) const;
  /// Checks the whole file on the way.
  std::vector<Entry> entries() const;

 private:
  struct Slot;
  friend std::string write_bundle(std::vector<Entry> entries);

  Bundle(std::string name, Descriptor file, std::string_view memory, uint64_t size);
  std::string read(uint64_t offset, size_t size) const;
  Slot slot_at(uint32_t index) const;
  Entry entry_at(const Slot& slot) const;

  std::string name_;
  Descriptor file_;
  std::string_view memory_;
  uint64_t size_;
  uint32_t count_ = 0;
};

}  // namespace cruller::cache
