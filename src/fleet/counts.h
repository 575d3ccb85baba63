// What services and builders have done, kept in the cache's folder:
//
//   fleet.counts = sealed(version:u32 Totals)      It may be deleted at any time.
#pragma once

#include <array>
#include <chrono>
#include <mutex>
#include <string>

namespace cruller::fleet {

enum class Event : uint8_t { hit, miss, refusal, fault, request, compile };

struct EventInfo {
  const char* name;
  const char* meaning;
};
inline constexpr std::array<EventInfo, 6> event_table = {{
    {"hits", "Builds that the store had"},
    {"misses", "Builds that the store lacked"},
    {"refusals", "Entries that were unsigned, altered, moved or too large"},
    {"faults", "Times that the store was down, slow or full, or talked rubbish"},
    {"requests", "Builds that were asked of builders"},
    {"compiles", "Compiles on this machine"},
}};

struct Total {
  uint64_t count = 0;
  uint64_t nanoseconds = 0;

  void fields(auto& f) { f(count, nanoseconds); }
};
using Totals = std::array<Total, event_table.size()>;

/// Any thread may call it, and processes may share the folder. Where it cannot be written, the counts are this
/// process's.
class Counts {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Counts(std::string folder) : folder_(std::move(folder)) {}

  void add(Event event, Clock::time_point start);
  Totals totals() const;

 private:
  std::string path() const { return folder_ + "/fleet.counts"; }

  const std::string folder_;
  mutable std::mutex mutex_;
  Totals unsaved_{};
};

/// In Prometheus's text format.
std::string as_metrics(const Totals& totals);

}  // namespace cruller::fleet
