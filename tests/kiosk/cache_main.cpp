// The guest's side of a power cut.
//
//   kiosk-cache sources FOLDER COUNT          writes the programs, which differ in their kernels' results
//   kiosk-cache cut FOLDER BUNDLE STORED      checks the cache, and then stores more of the bundle until the power goes
//
// STORED counts the programs that were said to be stored before the last cut. Those must be served, and whatever is
// served must give its own result.
#include <algorithm>
#include <cstdio>

#include "cache/bundle.h"
#include "cache/store.h"
#include "runtime/opencl.h"

namespace cruller::test {
namespace {

cl_uint result_of(size_t index) { return index * 2654435761U + 1; }
std::string kernel_of(size_t index) { return concat("number_", index); }
std::string source_of(size_t index) {
  return concat("kernel void ", kernel_of(index), "(global uint* p) { *p = ", result_of(index), "u; }\n");
}

void check_served(size_t stored, size_t count) {
  cl_device_id device = nullptr;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  cl_mem out = clCreateBuffer(context, 0, sizeof(cl_uint), nullptr, nullptr);
  for (size_t i = 0; i < std::min(stored + 2, count); ++i) {
    const std::string source = source_of(i);
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) {
      if (i < stored) throw Error("program ", i, " was stored, and is gone");
      continue;
    }
    cl_kernel kernel = clCreateKernel(program, kernel_of(i).c_str(), nullptr);
    cl_uint result = 0;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    clEnqueueTask(queue, kernel, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr);
    if (result != result_of(i)) throw Error("program ", i, " gave ", result);
  }
}

[[noreturn]] void check_and_store(const std::string& folder, const std::string& bundle, size_t stored) {
  cruller_set("CRULLER_CACHE_DIR", folder.c_str());
  cruller_set("CRULLER_COMPILER", "none");
  const std::vector<cache::Entry> entries = cache::Bundle::open_file(bundle).entries();
  const cache::Store store(folder, std::chrono::seconds(1));
  check_served(stored, entries.size());
  store.check();
  // When all are stored, they are stored again.
  for (size_t i = stored;; ++i) {
    std::fflush(stdout);
    const cache::Row row{.entry = *std::ranges::find(entries, kernel_of(i % entries.size()), &cache::Entry::kernels),
                         .recipe = {},
                         .damage = {}};
    store.add({&row, 1}, uint64_t{1} << 30);
    std::printf("stored %zu;\n", std::min(i + 1, entries.size()));
  }
}

}  // namespace
}  // namespace cruller::test

int main(int argc, char** argv) try {
  using namespace cruller;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) == "cut") test::check_and_store(arguments.at(1), arguments.at(2), std::stoul(arguments.at(3)));
  for (size_t i = 0; i < std::stoul(arguments.at(2)); ++i)
    replace_file(concat(arguments[1], '/', i, ".cl"), test::source_of(i), 0644);
} catch (const std::exception& error) {
  std::printf("fault: %s\n", error.what());
  return 1;
}
