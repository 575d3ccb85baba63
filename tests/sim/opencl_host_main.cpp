// sim_opencl_host WORKLOAD.cl [OUTPUTS]: launches a workload once on the ICD loader's first device, and writes what it
// computed. Under the preloaded simulator, it prints the part of CRULLER_SIM_TRACE that is the launch's own.
#include <cstdio>
#include <fstream>

#include "common/serial.h"
#include "support/folders.h"
#include "support/workload.h"

int main(int argc, char** argv) try {
  using namespace cruller::test;
  if (argc < 2) throw std::runtime_error("no workload is named");
  const Workload workload(read_file(argv[1]));
  const Workload::Prepared prepared = workload.prepare(Session());
  const char* trace = std::getenv("CRULLER_SIM_TRACE");
  check(clFinish(prepared.session.queue));
  if (trace) std::filesystem::resize_file(trace, 0);
  check(prepared.session.enqueue(prepared.kernel, workload.grid()));
  check(clFinish(prepared.session.queue));
  if (trace) std::fputs(read_file(trace).c_str(), stdout);
  if (argc > 2) std::ofstream(argv[2]) << cruller::encode(prepared.read());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sim_opencl_host: %s\n", error.what());
  return 1;
}
