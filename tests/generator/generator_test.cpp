#include <catch2/catch.hpp>
#include <cstdlib>

#include "support/folders.h"
#include "support/kernel_generator.h"

namespace cruller::test {
namespace {

unsigned number_from(const char* variable, unsigned otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoul(text) : otherwise;
}

void compare_paths(const Workload& workload, const std::string& options) {
  const Session session(devices().front()), oracle(devices().back());
  INFO(options << "\n" << workload.source());
  CHECK_NOTHROW([&] {
    const Workload::Prepared vectorised = workload.prepare(session, options);
    const auto program = ask<cl_program>(clGetKernelInfo, vectorised.kernel, CL_KERNEL_PROGRAM);
    CHECK_THAT(session.log(program), !Catch::Contains("one work-item at a time"));
    check(session.enqueue(vectorised.kernel, workload.grid()));
    CHECK(workload.difference(vectorised.read(), workload.run(oracle, "-cruller-scalar")).empty());
  }());
}

}  // namespace

// GENERATOR_FIRST and GENERATOR_COUNT choose the seeds. With CRULLER_DEVICE=cuda,cpu the first device is under test.
TEST_CASE("Generated kernels give the same results vectorised as on the scalar path") {
  constexpr std::array options = {"", "-cruller-lanes=8 -cruller-items-across=2",
                                  "-cruller-lanes=16 -cruller-items-down=2", "-cruller-lanes=32 -cruller-items-down=3"};
  const unsigned first = number_from("GENERATOR_FIRST", 0), count = number_from("GENERATOR_COUNT", 20);
  for (unsigned seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    compare_paths(generate_kernel(seed), options[seed % options.size()]);
  }
}

// Left as LLVM's passes make it, this kernel's code for AVX-512 sends the code generator into an endless loop.
TEST_CASE("A kernel in which two flags choose masks compiles") {
  compare_paths(Workload(read_file(source_dir() / "tests/generator/flags_choose_masks.cl")), "-cruller-lanes=32");
}

}  // namespace cruller::test
