// GENERATOR_FIRST and GENERATOR_COUNT choose the seeds. The first device that CRULLER_DEVICE names is under test.
#include <catch2/catch.hpp>
#include <cstdlib>

#include "generator/hosted_kernel.h"
#include "support/folders.h"
#include "support/kernel_generator.h"

namespace cruller::test {
namespace {

constexpr std::array options = {"", "-cruller-lanes=8 -cruller-items-across=2",
                                "-cruller-lanes=16 -cruller-items-down=2", "-cruller-lanes=32 -cruller-items-down=3"};
/// Of this many seeds, one is for a large kernel, and one takes the scalar path. It shares no factor with the above.
constexpr unsigned round_of_seeds = 11;

unsigned number_from(const char* variable, unsigned otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoul(text) : otherwise;
}

/// The device under test, and last a simulated GPU, which shares no back end with it.
std::vector<Session> open_sessions() {
  setenv("CRULLER_DEVICE", "cpu,sim:skl", 0);
  if (const char* wanted = std::getenv("CRULLER_CPU_TARGET")) {
    const auto name_of_first = [] { return ask<std::string>(clGetDeviceInfo, devices().front(), CL_DEVICE_NAME); };
    INFO("this machine cannot run " << wanted);
    REQUIRE_THAT(name_of_first(), Catch::Contains(wanted));
  }
  const std::vector<cl_device_id> all = devices();
  REQUIRE(all.size() >= 2);
  return {Session(all.front()), Session(all.back())};
}

void compare_devices(const Workload& workload, const std::vector<Session>& sessions, const std::string& more) {
  INFO(more << "\n" << workload.source());
  CHECK_NOTHROW([&] {
    const Workload::Prepared prepared = workload.prepare(sessions[0], more);
    const auto program = ask<cl_program>(clGetKernelInfo, prepared.kernel, CL_KERNEL_PROGRAM);
    CHECK_THAT(sessions[0].log(program), !Catch::Contains("one work-item at a time"));
    check(sessions[0].enqueue(prepared.kernel, workload.grid()));
    CHECK_THAT(workload.difference(prepared.read(), workload.run(sessions[1])), Catch::Equals(""));
  }());
}

void compare_with_host(const HostedKernel& kernel, const Session& session, const std::string& more) {
  if (kernel.may_be_refused &&
      ask<cl_device_type>(clGetDeviceInfo, session.device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    return;  // A GPU has no such groups.
  INFO(more << " on " << kernel.grid.global[0] << " x " << kernel.grid.global[1] << "\n" << kernel.source);
  CHECK_THAT(difference_from_host(kernel, session, more), Catch::Equals(""));
}

}  // namespace

TEST_CASE("Generated kernels give the results that the host or another back end does") {
  const std::vector<Session> sessions = open_sessions();
  const unsigned first = number_from("GENERATOR_FIRST", 0), count = number_from("GENERATOR_COUNT", 100);
  for (unsigned seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    const std::string more = std::string("-cruller-verify ") +
                             (seed % round_of_seeds == 1 ? "-cruller-scalar" : options[seed % options.size()]);
    if (seed % round_of_seeds == 0) {
      compare_devices(generate_kernel(seed), sessions, more);
    } else {
      compare_with_host(generate_hosted_kernel(seed), sessions[0], more);
    }
  }
}

// Left as LLVM's passes make it, this kernel's code for AVX-512 sends the code generator into an endless loop.
TEST_CASE("A kernel in which two flags choose masks compiles") {
  compare_devices(Workload(read_file(source_dir() / "tests/generator/flags_choose_masks.cl")), open_sessions(),
                  "-cruller-lanes=32");
}

}  // namespace cruller::test
