// run-workload FILE.cl: launches a workload once on the CPU, and writes its outputs to standard output.
// run-workload FILE.cl ITEMS: launches only about so many of its work-items, and says how many.
#include <cstdio>

#include "support/folders.h"
#include "support/workload.h"

int main(int argc, char** argv) try {
  using namespace cruller::test;
  if (argc != 2 && argc != 3) throw std::runtime_error("usage: run-workload FILE.cl [ITEMS]");
  setenv("CRULLER_DEVICE", "cpu", 1);
  const Session session(devices().front());
  Workload workload(read_file(argv[1]));
  if (argc == 2) {
    for (const std::vector<char>& output : workload.run(session)) std::fwrite(output.data(), 1, output.size(), stdout);
  } else {
    std::printf("%zu\n", workload.shrink(std::stoul(argv[2])));
    const Workload::Prepared prepared = workload.prepare(session);
    check(session.enqueue(prepared.kernel, workload.grid()));
    check(clFinish(session.queue));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "run-workload: %s\n", error.what());
  return 1;
}
