#include "table.h"

#include <algorithm>
#include <cstdio>

namespace cruller::bench {

Table::Table(std::vector<Driver> drivers, const char* unit, double unit_seconds)
    : drivers_(std::move(drivers)), unit_seconds_(unit_seconds) {
  std::printf("| %-20s |", unit);
  for (const Driver& driver : drivers_) std::printf(" %9s |", driver.name.c_str());
  std::printf("   ratio |\n| %-20s |", "---");
  for (size_t i = 0; i < drivers_.size(); ++i) std::printf(" %9s |", "---:");
  std::printf("    ---: |\n");
}

void Table::add_row(const std::string& name, const std::function<Measurement(const Driver&)>& measure,
                    const test::Workload* workload) {
  std::printf("| %-20s |", name.c_str());
  std::vector<Measurement> results;
  for (const Driver& driver : drivers_) {
    Measurement result = measure(driver);
    result.failure.empty() ? std::printf(" %9.3f |", result.seconds / unit_seconds_) : std::printf(" %9s |", "failed");
    if (results.empty() || result.failure.empty()) results.push_back(std::move(result));
  }
  std::string fault = results[0].failure;
  if (fault.empty() && workload) fault = workload->difference(results[0].outputs, results.back().outputs);
  if (!fault.empty()) {
    ++faults_;
    std::printf("   WRONG | %s\n", fault.c_str());
  } else if (results.size() > 1 && results[0].seconds > 0) {
    const double best =
        std::ranges::min_element(results.begin() + 1, results.end(), {}, &Measurement::seconds)->seconds;
    std::printf(" %6.2fx |\n", ratios_.emplace_back(name, best / results[0].seconds).second);
  } else {
    std::printf(" %7s |\n", results.size() > 1 ? "agrees" : "no peer");
  }
}

}  // namespace cruller::bench
