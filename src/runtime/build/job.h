// One request's way through bundles, the writable cache and the compiler.
#pragma once

#include "cache/headers.h"
#include "common/wire.h"
#include "runtime/build/builder.h"

namespace cruller::build {

/// The request as the cache keys it: options in one spelling, and no zeros after the source. Throws Error on bad
/// options.
wire::Request make_request(Action action, Language language, std::string_view source, std::string_view options,
                           const Target& target);

/// The request as a compiler gets it, which also asks for the program's seed.
wire::Request with_seed(wire::Request request);

enum class Purpose {
  run,   ///< A host waits: any trouble with the cache is a note in the log.
  warm,  ///< The entry is what is wanted: bundles do not count, and a build that cannot be stored has failed.
  ship,  ///< The same, but the entry goes in the result, and the cache only saves time.
};

/// Reports failure in its result; only std::bad_alloc is thrown.
Result run_job(const wire::Request& request, cache::Headers& headers, Purpose purpose);

}  // namespace cruller::build
