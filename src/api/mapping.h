#pragma once

#include "api/region.h"

namespace cruller::api {

/// Returns whether the host may write.
bool checked_map_flags(cl_map_flags flags);

/// A mapping is the host's version of the memory itself, so these copy only what a GPU keeps apart.
HostTask show_to_host(const Ref<Memory>& memory, size_t offset, size_t size);
HostTask take_from_host(const Ref<Memory>& memory, size_t offset, size_t size);

/// Checks the flags of a migration. Memory goes to a device when a kernel first needs it there.
HostTask checked_migration(std::vector<Ref<Memory>> objects, cl_mem_migration_flags flags);

}  // namespace cruller::api
