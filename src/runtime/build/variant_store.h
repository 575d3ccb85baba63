// What variants ask of the cache and of recordings besides builds. A failure is a line in the log, and no more.
#pragma once

#include "cache/store.h"

namespace cruller::build {

/// The entries of one key of variants in the cache. They count as used.
std::vector<cache::Entry> cached_variants(const cache::Store& store, const cache::Store::Reading& reading,
                                          const Digest& key);
/// The same, if the cache can be read with next to no wait.
std::vector<cache::Entry> cached_variants(const Digest& key);
/// The variants that share the request's key, in the cache and then in bundles.
std::vector<cache::Entry> stored_variants(const wire::Request& request);

void record_request(const wire::Request& request);
void store_dropped_variant(const wire::Request& request);

}  // namespace cruller::build
