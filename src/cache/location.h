// Where the cache and bundles lie, and whether code from there may be run.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>
#include <vector>

namespace cruller::cache {

inline constexpr uint64_t default_size_limit = uint64_t{256} << 20;

/// The writable cache's folder. Empty if it is turned off, or the user has no home.
std::string configured_folder();
/// Throws Error if CRULLER_CACHE_SIZE is not a size.
uint64_t configured_size_limit();
/// A number with an optional K, M, G or T in any usual spelling, in powers of 1,024. Throws Error on anything else.
uint64_t parse_size(std::string_view text);

/// The bundles that CRULLER_BUNDLES names, then those in the system's folders.
std::vector<std::string> configured_bundles();

/// Throws Error if the file's mode lets others than its owner write it.
void require_closed(const std::string& path, const struct stat& status);
/// Throws Error if any user but this one and root can write the file.
void require_private(const std::string& path, const struct stat& status);

}  // namespace cruller::cache
