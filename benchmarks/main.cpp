#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>

#include "chart.h"
#include "common/error.h"
#include "measure.h"
#include "support/kernel_generator.h"

namespace cruller::bench {
namespace {

constexpr const char* usage =
    "usage: cruller-bench [--chart FILE.svg] [--image-copy] [--generated COUNT] NAME=FILE.icd... WORKLOAD.cl...\n"
    "The first driver is under test. Its results are checked against the last one that ran, and its time against the\n"
    "best of the others. Generated kernels are checked and not timed.\n";

class Table {
 public:
  explicit Table(std::vector<std::pair<std::string, std::string>> drivers) : drivers_(std::move(drivers)) {
    std::printf("| %-20s |", "ms");
    for (const auto& [name, icd] : drivers_) std::printf(" %9s |", name.c_str());
    std::printf("   ratio |\n| %-20s |", "---");
    for (size_t i = 0; i < drivers_.size(); ++i) std::printf(" %9s |", "---:");
    std::printf("    ---: |\n");
  }

  void add_row(const std::string& name, const std::function<Measurement()>& measure, const test::Workload* workload) {
    std::printf("| %-20s |", name.c_str());
    std::vector<Measurement> results;
    for (const auto& [driver, icd] : drivers_) {
      Measurement result = with_driver(icd, measure);
      result.failure.empty() ? std::printf(" %9.3f |", result.seconds * 1e3) : std::printf(" %9s |", "failed");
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

  int finish(const std::string& chart_path) const {
    double sum = 0;
    for (const auto& [name, ratio] : ratios_) sum += std::log(ratio);
    if (!ratios_.empty()) std::printf("\nGeometric mean: %.2fx the best peer.\n", std::exp(sum / ratios_.size()));
    if (faults_ != 0) std::printf("%d wrong or failed.\n", faults_);
    if (!chart_path.empty() && !(std::ofstream(chart_path) << draw_chart(ratios_)))
      throw Error("cannot write ", chart_path);
    return faults_ != 0;
  }

 private:
  std::vector<std::pair<std::string, std::string>> drivers_;
  std::vector<std::pair<std::string, double>> ratios_;
  int faults_ = 0;
};

int run(const std::vector<std::string>& arguments) {
  std::vector<std::pair<std::string, std::string>> drivers;
  std::vector<std::filesystem::path> files;
  std::string chart_path;
  unsigned generated = 0;
  bool copies_image = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const bool has_value = i + 1 < arguments.size();
    if (argument == "--chart" && has_value) {
      chart_path = arguments[++i];
    } else if (argument == "--generated" && has_value) {
      generated = std::stoul(arguments[++i]);
    } else if (argument == "--image-copy") {
      copies_image = true;
    } else if (argument.ends_with(".cl")) {
      files.emplace_back(argument);
    } else if (const size_t equals = argument.find('='); equals != std::string::npos) {
      drivers.emplace_back(argument.substr(0, equals), std::filesystem::absolute(argument.substr(equals + 1)));
    } else {
      throw Error("unexpected argument '", argument, "'\n", usage);
    }
  }
  if (drivers.empty()) throw Error("no driver is named\n", usage);

  Table table(drivers);
  for (const std::filesystem::path& path : files) {
    std::ifstream file(path);
    if (!file) throw Error("cannot read ", path.string());
    const test::Workload workload({std::istreambuf_iterator<char>(file), {}});
    table.add_row(path.stem(), [&] { return measure_workload(workload, true); }, &workload);
  }
  if (copies_image) table.add_row("image_to_buffer", measure_image_copy, nullptr);
  for (unsigned seed = 0; seed < generated; ++seed) {
    const test::Workload workload = test::generate_kernel(seed);
    table.add_row(concat("seed ", seed), [&] { return measure_workload(workload, false); }, &workload);
  }
  return table.finish(chart_path);
}

}  // namespace
}  // namespace cruller::bench

int main(int argc, char** argv) {
  try {
    return cruller::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cruller-bench: %s\n", error.what());
    return 2;
  }
}
