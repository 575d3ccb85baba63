#include "cache/power_cut.h"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>

#include "support/folders.h"

namespace cruller::test {
namespace {

struct FailingDisk {
  sqlite3_vfs* real = sqlite3_vfs_find(nullptr);
  sqlite3_vfs vfs = *real;
  std::map<const sqlite3_io_methods*, sqlite3_io_methods> wrapped;
  std::map<sqlite3_file*, std::pair<std::string, const sqlite3_io_methods*>> open;
  std::map<std::string, std::string> synced;  ///< What each file that has changed held at its last sync.
  int steps = 0;
  std::mt19937 random;

  bool step() { return --steps >= 0; }
  bool change(sqlite3_file* file) {
    const std::string& path = open[file].first;
    if (!synced.contains(path)) synced[path] = read_file(path);
    return step();
  }
};
FailingDisk* disk = nullptr;

int open_on_failing_disk(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* granted) {
  const int result = disk->real->xOpen(disk->real, name, file, flags, granted);
  if (result != SQLITE_OK || !name) return result;
  disk->open[file] = {name, file->pMethods};
  sqlite3_io_methods& methods = disk->wrapped[file->pMethods] = *file->pMethods;
  methods.xWrite = [](sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    return disk->change(file) ? disk->open[file].second->xWrite(file, bytes, size, offset) : SQLITE_IOERR;
  };
  methods.xTruncate = [](sqlite3_file* file, sqlite3_int64 size) {
    return disk->change(file) ? disk->open[file].second->xTruncate(file, size) : SQLITE_IOERR;
  };
  methods.xSync = [](sqlite3_file* file, int) {
    if (!disk->step()) return SQLITE_IOERR;
    disk->synced.erase(disk->open[file].first);
    return SQLITE_OK;
  };
  file->pMethods = &methods;
  return result;
}

std::string after_power_cut(std::string old, std::string written, std::mt19937& random) {
  constexpr size_t sector = 512;
  const size_t size = random() % 2 ? old.size() : written.size();
  old.resize(size);
  if (written.size() < size) written += old.substr(written.size());
  for (size_t at = 0; at < size; at += sector) {
    const size_t count = std::min(sector, size - at);
    if (old.compare(at, count, written, at, count) == 0) continue;
    const unsigned fate = random() % 5;
    if (fate < 2) old.replace(at, count, written, at, count);
    if (fate == 2) std::generate_n(old.begin() + at, count, std::ref(random));
  }
  return old;
}

}  // namespace

PowerCut::PowerCut(int steps, uint32_t seed) {
  disk = new FailingDisk;
  disk->steps = steps;
  disk->random.seed(seed);
  disk->vfs.zName = "power-cut";
  disk->vfs.xOpen = open_on_failing_disk;
  disk->vfs.xDelete = [](sqlite3_vfs*, const char* name, int) {
    if (!disk->step()) return SQLITE_IOERR;
    disk->synced.erase(name);
    return disk->real->xDelete(disk->real, name, 0);
  };
  sqlite3_vfs_register(&disk->vfs, 1);
}

PowerCut::~PowerCut() {
  sqlite3_vfs_unregister(&disk->vfs);
  sqlite3_vfs_register(disk->real, 1);
  for (const auto& [path, old] : disk->synced) {
    if (!std::filesystem::exists(path)) continue;
    const std::string bytes = after_power_cut(old, read_file(path), disk->random);
    std::ofstream(path, std::ios::binary) << bytes;
  }
  delete disk;
}

bool PowerCut::happened() { return disk->steps < 0; }

}  // namespace cruller::test
