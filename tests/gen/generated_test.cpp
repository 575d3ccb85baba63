#include <catch2/catch.hpp>

#include "chips.h"
#include "support/kernel_generator.h"

namespace cruller::test {

// GENERATOR_FIRST and GENERATOR_COUNT choose the seeds. The chips take turns, unless GENERATOR_CHIPS=N keeps to the
// last N.
TEST_CASE("Generated kernels give the same results on Gen as on the CPU", "[generated]") {
  constexpr std::array variants = {"", "-cruller-lanes=8 -cruller-registers=24", "", "-cruller-lanes=32",
                                   "-cruller-lanes=16 -cruller-registers=48"};
  const unsigned first = setting_or("GENERATOR_FIRST", 0);
  const unsigned end = first + setting_or("GENERATOR_COUNT", 70);
  const size_t chips = setting_or("GENERATOR_CHIPS", chip_names.size());
  for (unsigned seed = first; seed < end; ++seed) {
    const Workload workload = generate_kernel(seed);
    const size_t chip = chip_names.size() - 1 - seed % chips;
    const char* options = variants[seed % variants.size()];
    INFO("seed " << seed << " on " << chip_names[chip] << " " << options << "\n" << workload.source());
    CHECK_THAT(difference_on(chip, workload, workload.run(cpu_and_chips()[0], "-cruller-scalar"), options),
               Catch::Equals(""));
  }
}

}  // namespace cruller::test
