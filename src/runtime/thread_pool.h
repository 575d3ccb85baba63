// The threads that share a launch or a copy with the thread that runs it. They start on first need and sleep when idle.
#pragma once

#include <cstddef>

namespace cruller {

/// A part of the processors, which has threads of its own. It lives as long as the process.
class Team;
/// The same one for the same part.
Team& find_team(unsigned first, unsigned size);

/// While it lives, the calls below use a team's threads rather than the process's.
class UsingTeam {
 public:
  explicit UsingTeam(Team& team);
  UsingTeam(const UsingTeam&) = delete;
  ~UsingTeam();

 private:
  Team* before_;
};

/// How many threads can work at once, the caller among them.
unsigned pool_size();

/// Returns how many threads took part.
unsigned run_on_pool(size_t count, void (*body)(const void* closure, size_t index, unsigned seat), const void* closure);

/// Calls `body(index, seat)` for each index below `count`; a seat is below pool_size() and is one thread's.
/// Each thread works forwards through a contiguous share, the same
/// one from call to call so that it finds its data in its cache, and then takes from the shares of the slower ones.
/// The first exception is thrown again here.
template <class Body>
unsigned parallel_for(size_t count, const Body& body) {
  return run_on_pool(
      count,
      [](const void* closure, size_t index, unsigned seat) { (*static_cast<const Body*>(closure))(index, seat); },
      &body);
}

}  // namespace cruller
