// Intel's OpenCL driver, unmodified. `scripts/bench-gen` runs it on more.
#include "common/serial.h"
#include "other_drivers.h"
#include "support/workload.h"

namespace cruller::test {

TEST_CASE("Intel's driver computes the CPU's results on the simulator", "[no-sanitizer]") {
  setenv("CRULLER_DEVICE", "cpu", 1);
  const Session cpu;
  for (const char* name : {"blocks", "collectives", "control_flow", "images", "long_atomics", "long_integers",
                           "narrow_integers", "read_write_images"}) {
    const Workload workload(read_file(source_dir() / "tests/gen/kernels" / (std::string(name) + ".cl")));
    const Workload::Outputs expected = workload.run(cpu);
    for (const char* chip : {"skl", "bdw", "bxt"}) {
      const bool is_optional = name == std::string("collectives") || name == std::string("long_atomics");
      if (is_optional && chip == std::string("bxt")) continue;  // Intel offers neither there.
      INFO(name << " on " << chip);
      const TempDir folder;
      launch_with(intel_driver, chip, workload.source(), folder);
      CHECK_THAT(
          workload.difference(decode<Workload::Outputs>(read_file(folder.path() / "outputs"), "the outputs"), expected),
          Catch::Equals(""));
    }
  }
}

}  // namespace cruller::test
