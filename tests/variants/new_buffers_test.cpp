// A new buffer reads as zeros wherever nothing has written it, though it reuses memory and is cleared late.
#include <random>

#include "common/error.h"
#include "variants/stage.h"

namespace cruller::test {
namespace {

constexpr size_t columns = 512, rows = 160, cells = columns * rows;
using Cells = std::vector<uint32_t>;

Mem new_buffer(const Session& cl) {
  cl.buffer(Cells(cells, 0xdeadbeef));  // The next one takes its memory.
  return make(clCreateBuffer, cl.context, CL_MEM_READ_WRITE, cells * sizeof(uint32_t), nullptr);
}

struct Filling {
  const char* statement;
  /// Does the same for one work-item.
  void (*on_host)(uint32_t* out, const uint32_t* in, size_t x, size_t y, size_t width, size_t skip);
};

#define FILLING(...)                                                                               \
  Filling {                                                                                        \
    #__VA_ARGS__, [](uint32_t* out, [[maybe_unused]] const uint32_t* in, size_t x, size_t y,       \
                     [[maybe_unused]] size_t width, [[maybe_unused]] size_t skip) { __VA_ARGS__; } \
  }
constexpr Filling fillings[] = {
    FILLING(if (x < width) out[y * 512 + x + skip] = in[x] + 1),
    FILLING(if (x < width && y % 3 != skip % 3) out[y * 512 + x] = 0),
    FILLING(if (x < width / 2) out[y * 512 + x * 2] = in[x]),
    FILLING(for (size_t k = 0; x < 8 && k < skip + width / 16; ++k) out[y * 512 + x * 64 + k] = in[k]),
    FILLING(if (x < width && in[0] > y) out[y * 512 + x] = 7),
    FILLING(if (x < width) out[y * 512 + x] += in[x]),
};
#undef FILLING

}  // namespace

TEST_CASE_METHOD(Stage, "what a variant leaves alone of a new buffer is zeros") {
  const Session cl(devices().front());
  std::mt19937 random(1);
  for (const Filling& filling : fillings) {
    INFO(filling.statement);
    const Kernel kernel =
        cl.kernel(concat("kernel void run(global uint* out, global const uint* in, uint width, uint skip) {"
                         "size_t x = get_global_id(0), y = get_global_id(1); ",
                         filling.statement, "; }"),
                  "run");
    unsigned as_variants = 0;
    for (unsigned turn = 0; turn < 40; ++turn) {
      const uint32_t width = 500, skip = turn % 6;  // Too many values to be fixed.
      const size_t height = turn % 7 == 6 ? rows / 2 : rows - 1;
      CAPTURE(turn);
      Cells in(columns), right(cells);
      for (uint32_t& cell : in) cell = random() % rows;
      for (size_t i = 0; i < columns * height; ++i)
        filling.on_host(right.data(), in.data(), i % columns, i / columns, width, skip);
      const Mem source = cl.buffer(in), out = new_buffer(cl);
      Session::set_args(kernel, out, source, width, skip);
      as_variants += launch(cl, kernel, {{columns, height}});
      REQUIRE((cl.read<uint32_t>(out) == right));
      check(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr));
      await_background();
    }
    CHECK(as_variants > 20);
  }
}

TEST_CASE_METHOD(Stage, "a new buffer that is also read under another name is zeros") {
  const Session cl(devices().front());
  const Kernel kernel = cl.kernel(R"(kernel void run(global uint* out, global const uint* in, uint step) {
    const size_t i = get_global_id(0) * step;
    out[i] = in[i] + 1;
  })",
                                  "run");
  for (unsigned turn = 0; turn < 12; ++turn) {
    const Mem other = cl.buffer(Cells(cells)), out = new_buffer(cl);
    Session::set_args(kernel, out, turn % 3 == 0 ? out : other, 1U);
    CHECK((launch(cl, kernel, {{cells}}) || turn < 4));
    REQUIRE((cl.read<uint32_t>(out) == Cells(cells, 1)));
    await_background();
  }
}

TEST_CASE_METHOD(Stage, "a new buffer is zeros around its first write, and to its first read or map") {
  const Session cl(devices().front());
  const Cells ones(1000, 1);
  Cells right(cells);
  CHECK((cl.read<uint32_t>(new_buffer(cl)) == right));

  const Mem mapped = new_buffer(cl);
  cl_int code = CL_SUCCESS;
  void* bytes = clEnqueueMapBuffer(cl.queue, mapped, CL_TRUE, CL_MAP_WRITE, 400, 4, 0, nullptr, nullptr, &code);
  check(code);
  check(clEnqueueUnmapMemObject(cl.queue, mapped, bytes, 0, nullptr, nullptr));
  CHECK((cl.read<uint32_t>(mapped) == right));

  const Mem written = new_buffer(cl);
  check(clEnqueueWriteBuffer(cl.queue, written, CL_TRUE, 40, 4000, ones.data(), 0, nullptr, nullptr));
  std::ranges::copy(ones, right.begin() + 10);
  CHECK((cl.read<uint32_t>(written) == right));
}

}  // namespace cruller::test
