// Finding a GPU, and deciding whether to trust it.
#include <i915_drm.h>

#include <catch2/catch.hpp>
#include <cstring>

#include "drm/address_space.h"
#include "drm/chip.h"
#include "drm/gen_device.h"
#include "drm/simulated/simulated_node.h"
#include "drm/verdict.h"
#include "support/process.h"

namespace cruller::drm {
namespace {

using Catch::Contains;

/// The simulator, under another driver's name or another chip's id.
class Disguise : public Node {
 public:
  Disguise(const char* driver, int pci_id) : driver_(driver), pci_id_(pci_id) {}

  int ioctl(unsigned long request, void* argument) override {
    const int error = real_->ioctl(request, argument);
    if (request == DRM_IOCTL_VERSION)
      std::memcpy(static_cast<drm_version*>(argument)->name, driver_, std::strlen(driver_) + 1);
    const auto* parameter = static_cast<drm_i915_getparam*>(argument);
    if (request == DRM_IOCTL_I915_GETPARAM && parameter->param == I915_PARAM_CHIPSET_ID) *parameter->value = pci_id_;
    return error;
  }

 private:
  std::unique_ptr<Node> real_ = open_simulated_node("skl");
  const char* driver_;
  int pci_id_;
};

TEST_CASE("another driver or an unknown chip is refused with the reason") {
  CHECK_THROWS_WITH(make_device(std::make_unique<Disguise>("amdgpu", 0x1912)), Contains("amdgpu, not i915"));
  CHECK_THROWS_WITH(make_device(std::make_unique<Disguise>("i915", 0x9a49)), Contains("8086:9a49"));
  CHECK(make_device(std::make_unique<Disguise>("i915", 0x3e92))->describe().name ==
        "Intel HD Graphics, Coffee Lake GT2");
}

TEST_CASE("no two chips share an id") {
  for (const Chip& chip : all_chips()) {
    for (size_t at = 0; at < chip.pci_ids.size(); at += 5) {
      CHECK(find_chip(std::stoi(std::string(chip.pci_ids.substr(at, 4)), nullptr, 16)) == &chip);
    }
  }
}

TEST_CASE("addresses are handed out lowest first, and join again when released") {
  AddressSpace space(10, 100);
  CHECK(space.allocate(20) == 10);
  CHECK(space.reserve(50, 10) == 50);
  CHECK(!space.reserve(45, 10));
  CHECK(space.allocate(30) == 60);
  CHECK(!space.allocate(21));
  space.release(10, 20);
  space.release(60, 30);
  space.release(50, 10);
  CHECK(space.allocate(90) == 10);
}

TEST_CASE("every simulated chip passes the self-test") {
  const std::string_view chip = GENERATE(from_range(sim::Simulator::chip_names()));
  CAPTURE(chip);
  CHECK_NOTHROW(require_self_test(*make_device(open_simulated_node(chip)), ""));
}

TEST_CASE("the self-test's verdict is kept, whichever it was") {
  const test::TempDir temporary;
  const std::string folder = temporary.path() / "new" / "cache";
  const auto device = make_device(open_simulated_node("bdw"));
  sim::Simulator& simulator = *find_simulator("bdw");
  simulator.set_injector([](unsigned long) { return sim::inject_hang; });
  CHECK_THROWS_WITH(require_self_test(*device, folder), Contains("hung"));
  simulator.set_injector({});
  CHECK_THROWS_WITH(require_self_test(*device, folder), Contains("hung"));
  forget_self_test(*device, folder);
  require_self_test(*device, folder);
  const uint64_t batches = simulator.counters().batches;
  require_self_test(*device, folder);
  CHECK(simulator.counters().batches == batches);
}

TEST_CASE("the doctor finds a render node, says how to opt in, and tests it") {
  const test::TempDir cache;
  test::Launching how{.environment = {{"LD_PRELOAD", test::build_dir() / "libcruller-i915-sim.so"},
                                      {"CRULLER_SIM_CHIP", "hsw"},
                                      {"CRULLER_CACHE_DIR", cache.path()}},
                      .folder = {}};
  const std::string cruller = test::build_dir() / "cruller";
  CHECK_THAT(test::run_program({cruller, "doctor"}, how).out,
             Contains("Haswell GT2 is not used") && Contains("CRULLER_DEVICE=gen"));
  how.environment["CRULLER_DEVICE"] = "gen";
  CHECK_THAT(test::run_program({cruller, "doctor"}, how).out, Contains("Haswell GT2, target gen7.5"));
  how.environment["CRULLER_CACHE_DIR"] = test::build_dir() / "test-cache";
  how.environment.erase("LD_PRELOAD");
  how.environment["CRULLER_DEVICE"] = "sim:skl";
  const test::Ended ended = test::run_program({cruller, "doctor", "--gpu-test"}, how);
  CHECK_THAT(ended.out, Contains("8086:1912") && Contains("filtering") && Contains("All passed"));
  CHECK(ended.status == 0);
}

}  // namespace
}  // namespace cruller::drm
