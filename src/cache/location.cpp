#include "cache/location.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "common/error.h"
#include "common/files.h"
#include "common/settings.h"
#include "common/text.h"

namespace cruller::cache {
namespace {

/// False if the path is no folder.
bool add_bundles_in(const std::string& path, std::vector<std::string>& bundles) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) return false;
  const size_t first = bundles.size();
  while (const dirent* file = readdir(folder.get())) {
    if (std::string_view(file->d_name).ends_with(".bundle")) bundles.push_back(concat(path, "/", file->d_name));
  }
  std::sort(bundles.begin() + first, bundles.end());
  return true;
}

}  // namespace

std::string configured_folder() {
  if (const std::string folder = setting(Setting::cache_dir); !folder.empty()) return folder == "none" ? "" : folder;
  // The XDG Base Directory Specification has relative paths ignored.
  if (const char* base = secure_getenv("XDG_CACHE_HOME"); base && *base == '/') return concat(base, "/cruller");
  if (const char* home = secure_getenv("HOME"); home && *home == '/') return concat(home, "/.cache/cruller");
  return {};
}

uint64_t parse_size(std::string_view text) {
  if (const std::optional<Quantity> size = parse_quantity(text)) {
    std::string_view unit = size->unit;
    const size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
    if (power > 0) unit.remove_prefix(unit.substr(1).starts_with('i') ? 2 : 1);
    const double bytes = std::ldexp(size->number, 10 * static_cast<int>(power));
    const bool is_whole = power > 0 || bytes == std::floor(bytes);
    if ((unit.empty() || unit == "b") && is_whole && bytes < 0x1p63) return static_cast<uint64_t>(bytes);
  }
  throw Error("'", text, "' is not a size such as 500K, 256M or 1.5G");
}

uint64_t configured_size_limit() {
  const std::string size = setting(Setting::cache_size);
  try {
    return size.empty() ? default_size_limit : parse_size(size);
  } catch (const Error& error) {
    throw Error("CRULLER_CACHE_SIZE: ", error.what());
  }
}

std::vector<std::string> configured_bundles() {
  std::vector<std::string> bundles;
  for (const std::string& path : split(setting(Setting::bundles), ':')) {
    if (!add_bundles_in(path, bundles)) bundles.push_back(path);
  }
  for (const char* folder :
       {"/var/lib/cruller/bundles", "/usr/local/lib/cruller/bundles", "/usr/lib/cruller/bundles"}) {
    add_bundles_in(folder, bundles);
  }
  return bundles;
}

void require_closed(const std::string& path, const struct stat& status) {
  // Many systems give each user a group of the same number, and a umask that lets it write.
  const bool shared_group = (status.st_mode & S_IWGRP) && status.st_gid != status.st_uid;
  if (shared_group || (status.st_mode & S_IWOTH)) {
    throw Error("refusing to run code from ", path, ", which other users can write (chmod go-w mends that)");
  }
}

void require_private(const std::string& path, const struct stat& status) {
  if (status.st_uid != 0 && status.st_uid != geteuid()) {
    throw Error("refusing to run code from ", path, ", which another user (", status.st_uid, ") owns and can write");
  }
  require_closed(path, status);
}

}  // namespace cruller::cache
