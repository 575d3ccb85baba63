// Whether an entry serves a request, and if none does, why.
#pragma once

#include <span>
#include <string>

#include "cache/entry.h"

namespace cruller::cache {

/// An image may ship a bundle and leave its headers out. This gives the one entry that such a request can mean: none
/// of its headers is there, by any name that the search path could give it. Null if there are several, or none.
const Entry* find_without_headers(std::span<const Entry> candidates, const BuildOptions& options, Headers& headers);

/// Names what sets the request apart from the nearest of the entries of the same program. An empty `compiler` stands
/// for any.
std::string explain_miss(const wire::Request& request, const std::string& compiler, std::span<const Entry> neighbours,
                         Headers& headers);

}  // namespace cruller::cache
