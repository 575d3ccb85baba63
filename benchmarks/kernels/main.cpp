// Workloads, timed on each driver.
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "chart.h"
#include "common/error.h"
#include "support/kernel_generator.h"
#include "table.h"

namespace cruller::bench {
namespace {

constexpr const char* usage =
    "usage: cruller-bench [--chart FILE.svg] [--generated COUNT] NAME=FILE.icd... WORKLOAD.cl...\n"
    "The first driver is under test. Its results are checked against the last one that ran, and its time against the\n"
    "best of the others. Generated kernels are checked and not timed.\n";

void summarise(const Table& table, const std::string& chart_path) {
  double sum = 0;
  for (const auto& [name, ratio] : table.ratios()) sum += std::log(ratio);
  if (!table.ratios().empty())
    std::printf("\nGeometric mean: %.2fx the best peer.\n", std::exp(sum / table.ratios().size()));
  if (table.faults() != 0) std::printf("%d wrong or failed.\n", table.faults());
  if (!chart_path.empty() && !(std::ofstream(chart_path) << draw_chart(table.ratios())))
    throw Error("cannot write ", chart_path);
}

int run(const std::vector<std::string>& arguments) {
  std::vector<Driver> drivers;
  std::vector<std::filesystem::path> files;
  std::string chart_path;
  unsigned generated = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const bool has_value = i + 1 < arguments.size();
    if (argument == "--chart" && has_value) {
      chart_path = arguments[++i];
    } else if (argument == "--generated" && has_value) {
      generated = std::stoul(arguments[++i]);
    } else if (argument.ends_with(".cl")) {
      files.emplace_back(argument);
    } else if (argument.find('=') != std::string::npos) {
      drivers.emplace_back(argument);
    } else {
      throw Error("unexpected argument '", argument, "'\n", usage);
    }
  }
  if (drivers.empty()) throw Error("no driver is named\n", usage);

  Table table(drivers, "ms", 1e-3);
  const auto add = [&](const std::string& name, const test::Workload& workload, bool is_timed) {
    table.add_row(
        name, [&](const Driver& driver) { return driver.run([&] { return measure_workload(workload, is_timed); }); },
        &workload);
  };
  for (const std::filesystem::path& path : files) {
    std::ifstream file(path);
    if (!file) throw Error("cannot read ", path.string());
    add(path.stem(), test::Workload({std::istreambuf_iterator<char>(file), {}}), true);
  }
  for (unsigned seed = 0; seed < generated; ++seed) add(concat("seed ", seed), test::generate_kernel(seed), false);
  summarise(table, chart_path);
  return table.faults() != 0;
}

}  // namespace
}  // namespace cruller::bench

int main(int argc, char** argv) { return cruller::bench::run_benchmark(argc, argv, cruller::bench::run); }
