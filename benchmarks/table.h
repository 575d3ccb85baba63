// Results as a Markdown table, with a column for each driver. The first driver is under test.
#pragma once

#include "measure.h"

namespace cruller::bench {

class Table {
 public:
  using Ratios = std::vector<std::pair<std::string, double>>;

  /// Prints the heading. Times are shown in units of `unit_seconds`.
  Table(std::vector<Driver> drivers, const char* unit, double unit_seconds);

  /// With a workload, the first driver's outputs are checked against those of the last that ran.
  void add_row(const std::string& name, const std::function<Measurement(const Driver&)>& measure,
               const test::Workload* workload = nullptr);

  /// For each row, the best of the other drivers' times over the first's.
  const Ratios& ratios() const { return ratios_; }
  int faults() const { return faults_; }

 private:
  std::vector<Driver> drivers_;
  double unit_seconds_;
  Ratios ratios_;
  int faults_ = 0;
};

}  // namespace cruller::bench
