// `cruller doctor --gpu-test`: the self-test at several sizes, and then kernels whose results must be the CPU's.
#include <sys/utsname.h>

#include <algorithm>

#include "api/device_search.h"
#include "cache/location.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "common/settings.h"
#include "drm/self_test.h"
#include "drm/verdict.h"

namespace cruller::cli {
namespace {

constexpr size_t trial_items = 2048;
constexpr size_t trial_group = 128;

struct Trial {
  const char* name;
  const char* body;  ///< Sets `y` from `x`, which is word `i` of `in`. `image` holds the same bytes, 64 pixels a row.
  cl_uint tolerance = 0;
};

constexpr Trial trials[] = {
    {"division", "y = x / (i + 1) + (int)x % (int)(i + 3);"},
    {"64-bit integers", "ulong w = (ulong)x * x + ((ulong)x << i % 64); y = w / (x | 1) ^ w >> 29;"},
    {"narrow vectors", "uchar4 v = as_uchar4(x); y = as_uint(add_sat(v, v.wzyx)) ^ as_uint(as_short2(x) >> (short)3);"},
    {"conversions", "y = convert_int_sat_rte(convert_float_rtz((int)x) * 1.5f) + convert_uchar_sat(x % 999 - 300.5f);"},
    {"mathematics", "float f = x % 4096 / 512.0f; y = 4096 * (3 + sin(f) + exp(-f) + log(f + 1) + sqrt(f));", 1},
    {"divergent loops", "for (y = 0; x > 1 && y < 99; ++y) { if (x % 17 == 0) break; x = x & 1 ? 3 * x + 1 : x / 2; }"},
    {"constant tables", "constant uint table[] = {2, 3, 5, 7, 11, 13, 17, 19}; y = table[x % 8] * table[i % 8];"},
    {"local atomics",
     "local uint n[16]; n[i % 16] = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(n + x % 16, x);"
     "barrier(CLK_LOCAL_MEM_FENCE); y = n[i % 16];"},
    {"all local memory",
     "local uint n[16384]; for (int k = i % 128; k < 16384; k += 128) n[k] = x + k;"
     "barrier(CLK_LOCAL_MEM_FENCE); y = n[x % 16384];"},
    {"collectives", "y = work_group_scan_inclusive_add(x) ^ work_group_reduce_max(x) ^ work_group_broadcast(x, 77);"},
    {"the border",
     "const sampler_t s = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;"
     "y = as_uint(convert_uchar4_rte(255 * read_imagef(image, s, (int2)(x % 80 - 8, i % 48 - 8))));"},
    {"filtering",
     "const sampler_t s = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;"
     "y = 255 * read_imagef(image, s, (float2)(x % 1024, i) / 512).y;",
     2},
};

void need(cl_int code) {
  if (code != CL_SUCCESS) throw Error("OpenCL error ", code);
}

/// One device, through the public API.
class Subject {
 public:
  explicit Subject(cl_device_id device) {
    cl_int code = CL_SUCCESS;
    context_ = clCreateContext(
        nullptr, 1, &device, [](const char* reason, const void*, size_t, void*) { tell(reason); }, nullptr, &code);
    need(code);
    queue_ = clCreateCommandQueueWithProperties(context_, device, nullptr, nullptr);
    std::vector<cl_uint> words(trial_items);
    std::ranges::generate(words, [x = 1U]() mutable { return x = (x ^ x >> 15) * 2654435761U + 1; });
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    memory_[0] = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, 4 * trial_items, words.data(), nullptr);
    memory_[1] = clCreateBuffer(context_, 0, 4 * trial_items, nullptr, nullptr);
    memory_[2] =
        clCreateImage2D(context_, CL_MEM_COPY_HOST_PTR, &format, 64, trial_items / 64, 0, words.data(), nullptr);
  }
  Subject(const Subject&) = delete;
  ~Subject() {
    std::ranges::for_each(memory_, clReleaseMemObject);
    clReleaseCommandQueue(queue_);
    clReleaseContext(context_);
  }

  std::vector<cl_uint> run(const Trial& trial) const {
    const char* parts[] = {
        "kernel void run(global uint* in, global uint* out, read_only image2d_t image) {"
        "uint i = get_global_id(0), x = in[i], y;",
        trial.body, "out[i] = y; }"};
    const std::shared_ptr<_cl_program> program(clCreateProgramWithSource(context_, 3, parts, nullptr, nullptr),
                                               clReleaseProgram);
    need(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr));
    const std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program.get(), "run", nullptr), clReleaseKernel);
    for (cl_uint i = 0; i < 3; ++i) need(clSetKernelArg(kernel.get(), i, sizeof(cl_mem), &memory_[i]));
    need(clEnqueueNDRangeKernel(queue_, kernel.get(), 1, nullptr, &trial_items, &trial_group, 0, nullptr, nullptr));
    std::vector<cl_uint> result(trial_items);
    need(clEnqueueReadBuffer(queue_, memory_[1], CL_TRUE, 0, 4 * trial_items, result.data(), 0, nullptr, nullptr));
    return result;
  }

 private:
  cl_context context_;
  cl_command_queue queue_;
  cl_mem memory_[3];
};

std::string compare_with_cpu(const Subject& gpu, const Subject& cpu, const Trial& trial) {
  try {
    const std::vector<cl_uint> expected = cpu.run(trial);
    const std::vector<cl_uint> found = gpu.run(trial);
    for (size_t i = 0; i < trial_items; ++i) {
      if (std::max(found[i], expected[i]) - std::min(found[i], expected[i]) > trial.tolerance) {
        return concat("word ", i, " is ", found[i], ", and ", expected[i], " on the CPU");
      }
    }
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

void run_trials(std::vector<drm::Finding>& findings) {
  cl_device_id gpu = nullptr;
  cl_device_id cpu = nullptr;
  if (clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 1, &gpu, nullptr) != CL_SUCCESS ||
      clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr) != CL_SUCCESS) {
    return findings.push_back({"opening", "the GPU or the CPU device did not open"});
  }
  const Subject on_gpu(gpu);
  const Subject on_cpu(cpu);
  for (const Trial& trial : trials) findings.push_back({trial.name, compare_with_cpu(on_gpu, on_cpu, trial)});
}

}  // namespace

int gpu_test(const Arguments& arguments) {
  const std::string named = setting(Setting::device);
  const bool simulated = named.starts_with("sim:");
  const api::DeviceSearch search = simulated ? api::search_devices() : api::search_gpus([](Device&) {});
  if (search.devices.empty()) throw Error("there is no GPU to test: ", search.notes.front());
  Device& device = *search.devices.front();
  const DeviceDescription description = device.describe();
  tell("Testing ", description.name, ". If the GPU hangs, the screen may freeze for some seconds.");

  [[maybe_unused]] const std::array<size_t, 3> sizes{64, 4096,
                                                     description.name.ends_with("(simulated)") ? 8192U : 1U << 19};
  std::vector<drm::Finding> findings;
  if constexpr (api::with_gen) {
    drm::forget_self_test(device, cache::configured_folder());
    findings = drm::run_self_test(device, sizes);
  }
  const auto all_passed = [&] { return std::ranges::all_of(findings, &std::string::empty, &drm::Finding::fault); };
  set_setting(Setting::device, simulated ? named.substr(0, named.find(',')) + ",cpu" : "gen,cpu");
  if (all_passed()) run_trials(findings);

  utsname system{};
  uname(&system);
  char pci_id[16];
  std::snprintf(pci_id, sizeof pci_id, "8086:%04x", description.pci_device_id);
  std::vector<std::vector<std::string>> rows = {
      {"cruller", CRULLER_VERSION},
      {"linux", system.release},
      {"gpu",
       concat(description.name, ", ", pci_id, ", ", description.compute_units, " EUs, target ", device.target().name)}};
  for (const auto& [check, fault] : findings) rows.push_back({check, fault.empty() ? "ok" : "FAILED: " + fault});
  if (arguments.json) {
    Json report = {{"ok", all_passed()}};
    for (const auto& row : rows) report[row[0]] = row[1];
    print_json(report);
  } else {
    print_table(rows);
    print(all_passed() ? "All passed. Programs use this GPU when CRULLER_DEVICE=gen."
                       : "Please paste this report into a bug.");
  }
  return all_passed() ? 0 : 1;
}

}  // namespace cruller::cli
