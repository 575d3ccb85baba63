#include "check/steps.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <memory>

#include "common/error.h"
#include "common/text.h"
#include "runtime/opencl.h"
#include "runtime/system.h"
#include "steps_text.h"

namespace cruller::check {
namespace {

using Words = std::vector<cl_uint>;
using MemoryHandle = std::shared_ptr<_cl_mem>;
using KernelHandle = std::shared_ptr<_cl_kernel>;

constexpr size_t most_items = 256;
constexpr size_t most_results = 48;
constexpr size_t timed_items = 1 << 20;
constexpr size_t shared_words = 4096;
constexpr size_t image_texels = 2048;

struct ImageArgument {
  std::string_view name;
  cl_mem_object_type type;
  cl_channel_type channel;
  std::array<size_t, 3> size;
  cl_mem_flags flags = 0;
};
constexpr ImageArgument image_arguments[] = {
    {"numbers", CL_MEM_OBJECT_IMAGE2D, CL_UNSIGNED_INT8, {64, 32, 1}},
    {"canvas", CL_MEM_OBJECT_IMAGE2D, CL_UNSIGNED_INT8, {64, 32, 1}},
    {"picture", CL_MEM_OBJECT_IMAGE2D, CL_UNORM_INT8, {64, 32, 1}},
    {"tiled", CL_MEM_OBJECT_IMAGE2D, CL_UNORM_INT8, {64, 32, 1}, CL_MEM_HOST_NO_ACCESS},
    {"volume", CL_MEM_OBJECT_IMAGE3D, CL_UNORM_INT8, {16, 16, 8}},
    {"layers", CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_UNORM_INT8, {16, 16, 8}},
    {"line", CL_MEM_OBJECT_IMAGE1D, CL_UNORM_INT8, {64, 1, 1}},
};

Words noise(size_t count) {
  Words words(count);
  std::ranges::generate(words, [x = 1U]() mutable { return x = (x ^ x >> 15) * 2654435761U + 1; });
  return words;
}

struct Run {
  size_t items = 0;
  Words results;  ///< Pairs of a word and its tolerance: each work-item's first, then each one's second.
  Words shared;
  Words canvas;
  uint64_t shortest_ns = UINT64_MAX;
};

/// One device, through the public API. The process ends with the step, and takes the context with it.
class Subject {
 public:
  explicit Subject(bool gpu) {
    if (clGetDeviceIDs(nullptr, gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device_, nullptr) != CL_SUCCESS)
      throw Error("the ", gpu ? "GPU" : "CPU device", " did not open");
    const auto keep_reason = [](const char* reason, const void*, size_t, void* kept) {
      if (auto& first = *static_cast<std::string*>(kept); first.empty()) first = reason;
    };
    context_ = clCreateContext(nullptr, 1, &device_, keep_reason, &reason_, nullptr);
    queue_ = clCreateCommandQueueWithProperties(context_, device_, nullptr, nullptr);
  }
  Subject(const Subject&) = delete;

  size_t width_count() const {
    size_t size = 0;
    need(clGetDeviceInfo(device_, CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0, nullptr, &size));
    return size / sizeof(size_t);
  }

  bool is_simulated() const {
    char name[256] = {};
    need(clGetDeviceInfo(device_, CL_DEVICE_NAME, sizeof name, name, nullptr));
    return std::string_view(name).ends_with("(simulated)");
  }

  std::string build(size_t widths) {
    const char* text = steps_text;
    program_ = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
    need(clBuildProgram(program_, 0, nullptr, concat("-cl-std=CL3.0 -w -D WIDTHS=", widths).c_str(), nullptr, nullptr));
    size_t size = 0;
    need(clGetProgramInfo(program_, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string binary(size, '\0');
    char* place = binary.data();
    need(clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));
    return binary;
  }

  void load(const std::string& binary) {
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    program_ = clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, nullptr);
    need(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr));
  }

  /// Null if the program has none.
  KernelHandle find(const std::string& step, int lanes) {
    cl_kernel kernel = clCreateKernel(program_, concat(step, "_", lanes).c_str(), nullptr);
    reason_.clear();
    return kernel ? KernelHandle(kernel, clReleaseKernel) : nullptr;
  }

  Run run(cl_kernel kernel, bool timed) {
    size_t group[3] = {};
    need(clGetKernelWorkGroupInfo(kernel, device_, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group, nullptr));
    Run run;
    run.items = timed ? timed_items : most_items / group[0] * group[0];
    run.results.resize(2 * run.items * (timed ? 1 : most_results));
    bind(kernel, run);
    for (int round = 0; round < (timed ? 4 : 1); ++round) {
      const uint64_t start = now_ns();
      need(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &run.items, group, 0, nullptr, nullptr));
      need(clFinish(queue_));
      run.shortest_ns = std::min(run.shortest_ns, now_ns() - start);
    }
    fetch(run);
    return run;
  }

 private:
  void need(cl_int code) const {
    if (code != CL_SUCCESS) throw Error(reason_.empty() ? concat("OpenCL error ", code) : reason_);
  }

  cl_mem make_buffer(Words words) {
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, 4 * words.size(), words.data(), &code);
    return need(code), buffer;
  }

  cl_mem make_image(const ImageArgument& image) {
    const cl_image_format format{CL_RGBA, image.channel};
    const auto [width, height, depth] = image.size;
    const cl_image_desc shape{image.type, width, height, depth, depth, 0, 0, 0, 0, {}};
    cl_int code = CL_SUCCESS;
    cl_mem made =
        clCreateImage(context_, image.flags | CL_MEM_COPY_HOST_PTR, &format, &shape, noise(image_texels).data(), &code);
    return need(code), made;
  }

  void bind(cl_kernel kernel, Run& run) {
    memory_.clear();
    char text[32];
    for (cl_uint i = 0; clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof text, text, nullptr) == 0; ++i) {
      const std::string name = text;
      if (name == "same") {
        const cl_uint same[] = {0x9e3779b9, 0x4f1bbcd3};
        need(clSetKernelArg(kernel, i, sizeof same, same));
      } else if (name == "near") {
        need(clSetKernelArg(kernel, i, 2048, nullptr));
      } else {
        cl_mem memory = name == "out"  ? make_buffer(run.results)
                        : name == "in" ? make_buffer(noise(run.items + 2048))
                        : name == "shared"
                            ? make_buffer(Words(shared_words))
                            : make_image(*std::ranges::find(image_arguments, name, &ImageArgument::name));
        memory_.emplace_back(name, MemoryHandle(memory, clReleaseMemObject));
        need(clSetKernelArg(kernel, i, sizeof(cl_mem), &memory));
      }
    }
    reason_.clear();
  }

  void fetch(Run& run) {
    for (const auto& [name, memory] : memory_) {
      if (name == "out" || name == "shared") {
        Words& words = name == "out" ? run.results : run.shared = Words(shared_words);
        need(
            clEnqueueReadBuffer(queue_, memory.get(), CL_TRUE, 0, 4 * words.size(), words.data(), 0, nullptr, nullptr));
      } else if (name == "canvas") {
        const size_t origin[3] = {};
        const size_t region[] = {64, 32, 1};
        run.canvas.resize(image_texels);
        need(clEnqueueReadImage(queue_, memory.get(), CL_TRUE, origin, region, 0, 0, run.canvas.data(), 0, nullptr,
                                nullptr));
      }
    }
    if (!reason_.empty()) throw Error(reason_);
  }

  cl_device_id device_ = nullptr;
  cl_context context_;
  cl_command_queue queue_;
  cl_program program_ = nullptr;
  std::vector<std::pair<std::string, MemoryHandle>> memory_;
  std::string reason_;
};

std::string formatted(const char* format, auto... values) {
  char text[128];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

std::string first_difference(const Run& found, const Run& expected) {
  const auto both = [](cl_uint a, cl_uint b) { return formatted(" is 0x%08x, and 0x%08x on the CPU", a, b); };
  const auto real = [](cl_uint word) { return std::bit_cast<float>(word); };
  for (size_t i = 0; i < expected.results.size() / 2; ++i) {
    const cl_uint word = found.results[2 * i];
    const cl_uint right = expected.results[2 * i];
    const cl_uint tolerance = expected.results[2 * i + 1];
    if (word == right || (tolerance && std::abs(real(word) - real(right)) <= real(tolerance))) continue;
    return concat("result ", i / found.items, " of work-item ", i % found.items, both(word, right));
  }
  for (const auto& [what, part] : {std::pair{"shared word ", &Run::shared}, std::pair{"texel ", &Run::canvas}}) {
    const auto [word, right] = std::ranges::mismatch(found.*part, expected.*part);
    if (word != (found.*part).end()) return concat(what, word - (found.*part).begin(), both(*word, *right));
  }
  return {};
}

}  // namespace

std::vector<std::string> kernel_steps() {
  std::vector<std::string> names;
  for (const std::string& line : split(steps_text, '\n')) {
    for (const std::string_view mark : {"STEP(", "ARITHMETIC(", "SUB_GROUPS(", "TIMED("}) {
      if (line.starts_with(mark)) names.push_back(line.substr(mark.size(), line.find(',') - mark.size()));
    }
  }
  return names;
}

std::string build_steps(bool for_gpu) {
  Subject subject(for_gpu);
  return subject.build(for_gpu ? subject.width_count() : 1);
}

std::string run_kernel_step(const std::string& name, const Binaries& binaries) {
  Subject gpu(true);
  Subject cpu(false);
  gpu.load(binaries.gpu);
  cpu.load(binaries.cpu);
  const bool timed = name.starts_with("time_") && !gpu.is_simulated();
  std::string verdict = "ok, as the chip lacks it";
  for (const int lanes : {8, 16, 32}) {
    const KernelHandle kernel = gpu.find(name, lanes);
    if (!kernel) continue;
    const KernelHandle twin = cpu.find(name, lanes);
    const Run expected = cpu.run((twin ? twin : cpu.find(name, 16)).get(), timed);
    Run found;
    try {
      found = gpu.run(kernel.get(), timed);
    } catch (const Error& error) {
      throw Error("at ", lanes, " lanes, ", error.what());
    }
    if (const std::string difference = first_difference(found, expected); !difference.empty())
      return concat("FAILED: at ", lanes, " lanes, ", difference);
    verdict =
        timed ? formatted("ok, %.2f ms, and %.2f ms on the CPU", found.shortest_ns / 1e6, expected.shortest_ns / 1e6)
              : "ok";
  }
  return verdict;
}

}  // namespace cruller::check
