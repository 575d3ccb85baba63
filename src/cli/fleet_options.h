// The store and the keys that the command line or the settings name.
#pragma once

#include "cli/commands.h"
#include "fleet/depot.h"

namespace cruller::cli {

bool has_remote(const Arguments& arguments);

/// A box that waits has less patience with the store than a pipeline does.
enum class Hurry : uint8_t { box, pipeline };
/// Throws UsageError if there is none, or it cannot do what is asked of it.
fleet::Address remote_address(const Arguments& arguments, Hurry hurry);
/// Throws UsageError if there is none.
std::vector<fleet::PublicKey> trusted_keys(const Arguments& arguments);

/// Those of this cache's folder. They live as long as the process.
fleet::Counts& local_counts();
/// Those of the service that CRULLER_COMPILER names, if it answers; or else the local ones.
fleet::Totals visible_counts();

/// It logs to standard error.
std::unique_ptr<fleet::Depot> open_depot(const Arguments& arguments, Hurry hurry,
                                         std::vector<fleet::PublicKey> trusted);

/// From the store, or else, with --request, from its builders.
fleet::Depot::Found fetch(fleet::Depot& depot, const Arguments& arguments, const wire::Request& request,
                          cache::Headers& headers);

}  // namespace cruller::cli
