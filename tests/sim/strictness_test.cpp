// Batches written by hand, around kernels from Intel's assembler, that each break one rule.
#include <i915_drm.h>

#include <catch2/catch.hpp>
#include <cstring>

#include "sim/simulator.h"
#include "support/process.h"

namespace cruller::test {
namespace {

using Dwords = std::vector<uint32_t>;

Dwords operator+(Dwords a, const Dwords& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// One object holds the batch, the descriptor and the kernel. A second holds the data.
constexpr uint32_t state_address = 0x100000;
constexpr uint32_t descriptor_offset = 0x800;
constexpr uint32_t kernel_offset = 0xc00;
constexpr uint32_t data_address = 0x200000;

Dwords command(uint32_t header, size_t length, Dwords body = {}) {
  body.resize(length - 1);
  return Dwords{header | static_cast<uint32_t>(length - 2)} + body;
}

const Dwords select_gpgpu = {0x69040302};
const Dwords base_addresses = command(0x61010000, 19, {1, 0, 0, 1, 0, state_address | 1, 0, 1, 0, state_address | 1});
const Dwords front_end = command(0x70000000, 9, {0, 0, 63 << 16});
const Dwords set_up = select_gpgpu + base_addresses + front_end + command(0x70020000, 4, {0, 32, descriptor_offset});
// Two SIMD8 threads.
const Dwords bare_walker = command(0x71050000, 15, {0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 1, 0xff, ~0U});
const Dwords walker = bare_walker + command(0x70040000, 2);
const Dwords stall = command(0x7a000000, 6, {1 << 20});
const Dwords report = command(0x7a000000, 6, {1 << 20 | 1 << 14, data_address + 8, 0, 1});

const std::string address = "(W) mov (8|M0) r2.0<1>:ud 0x200000:ud\n";
const std::string write = address + "(W) mov (8|M0) r3.0<1>:ud 42:ud\n (W) send (1|M0) null r2 0xC 0x04026EFF\n";
const std::string read = address + "(W) send (1|M0) r4 r2 0xC 0x02106EFF\n";
const std::string end_thread =
    "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud\n (W) send (8|M0) null r127 0x27 0x02000010 {EOT}\n";

struct Outcome {
  std::string fault;
  uint32_t first_word;
  sim::Counters counters;
};

Outcome submit(const Dwords& commands, const std::string& assembly, uint32_t descriptor_flags = 0,
               const char* chip = "skl") {
  struct alignas(4096) Page {
    std::array<uint32_t, 1024> words{};
  } state, data;
  const TempDir folder;
  REQUIRE(
      run_program({"/usr/bin/iga64", "-p=9", "-a", "-Wnone", folder.write("k.s", assembly), "-o", folder.path() / "k"})
          .status == 0);
  const std::string kernel = read_file(folder.path() / "k");
  std::memcpy(&state.words[kernel_offset / 4], kernel.data(), kernel.size());
  std::ranges::copy(commands + Dwords{0x05000000}, state.words.begin());
  state.words[descriptor_offset / 4] = kernel_offset;
  state.words[descriptor_offset / 4 + 6] = 2 | descriptor_flags;

  const auto simulator = sim::Simulator::open(chip);
  std::vector<drm_i915_gem_exec_object2> objects;
  for (const auto& [page, at] : {std::pair(&data, data_address), std::pair(&state, state_address)}) {
    drm_i915_gem_userptr memory{reinterpret_cast<uintptr_t>(page), sizeof *page, 0, 0};
    REQUIRE(simulator->ioctl(DRM_IOCTL_I915_GEM_USERPTR, &memory) == 0);
    objects.emplace_back().handle = memory.handle;
    objects.back().offset = at;
    objects.back().flags = std::string_view(chip) == "ivb" ? 0 : EXEC_OBJECT_PINNED;
  }
  drm_i915_gem_execbuffer2 request{};
  request.buffers_ptr = reinterpret_cast<uintptr_t>(objects.data());
  request.buffer_count = objects.size();
  simulator->ioctl(DRM_IOCTL_I915_GEM_EXECBUFFER2, &request);
  return {simulator->last_fault(), data.words[0], simulator->counters()};
}

}  // namespace

TEST_CASE("A right batch runs, and is counted") {
  const Outcome outcome = submit(set_up + walker + stall + walker, read + write + end_thread);
  CHECK_THAT(outcome.fault, Catch::Equals(""));
  CHECK(outcome.first_word == 42);
  CHECK(outcome.counters.work_items == 32);
  CHECK(outcome.counters.instructions == 4 * 7);
  CHECK(outcome.counters.sends == 4 * 3);
  CHECK(outcome.counters.bytes_written == 4 * 4);
}

TEST_CASE("A wrong batch is stopped, with the command and the cause") {
  const auto [commands, cause] = GENERATE(table<Dwords, std::string>({
      {{0x7fff0000}, "unknown command 0x7fff0000"},
      {command(0x7a000000, 5), "PIPE_CONTROL has 6 dwords"},
      {base_addresses + front_end + walker, "PIPELINE_SELECT has not chosen GPGPU"},
      {set_up + walker + walker, "no command streamer stall between"},
      {set_up + walker + front_end, "MEDIA_VFE_STATE at 0x1000c8: a walker may still run"},
      {set_up + walker + stall + report, "it needs a DC flush"},
      {set_up + walker + report, "WaStallBeforePostSyncOpOnGPGPU"},
      {set_up + bare_walker + stall, "MediaStateFlushAfterWalker"},
      {set_up + command(0x71050000, 15, {0, 0, 0, 1}), "WaIndirectDispatchPredicate"},
      {set_up + command(0x7a000000, 6, {1 << 10}), "StallWithTextureInvalidation"},
      {set_up + command(0x70000000, 9, {0, 0, 64 << 8}), "WaDisableIndirectDataAndFlushGPGPUWalker"},
      {set_up + command(0x70000000, 9, {0, 0, 0, 0, 2017}), "the CURBE holds at most 2016"},
      {command(0x11000000, 3, {0x7034, 0x80000060}), "112 ways of an L3 that has 96"},
  }));
  CHECK_THAT(submit(commands, read + write + end_thread).fault, Catch::Contains(cause));
}

TEST_CASE("A wrong kernel is stopped, with the instruction and the cause") {
  const auto [assembly, cause] = GENERATE(table<std::string, std::string>({
      {"mov (8|M0) r2.0<1>:d r3.0<1;1,1>:d", "where Width is 1"},
      {"mov (16|M0) r2.4<1>:d r4.0<8;8,1>:d", "more than two registers"},
      {"mov (8|M0) r2.0<1>:w r4.0<8;8,1>:d", "narrowing destination"},
      {"add (8|M0) r2.0<1>:f r4.0<8;8,1>:d r5.0<8;8,1>:f", "mix integers and floats"},
      {"(W) send (8|M0) null r0 0x27 0x02000010 {EOT}", "r112 to r127"},
      {"(W) mov (8|M0) r2.0<1>:ud 0x300000:ud\n send (8|M0) r4 r2 0xC 0x02106EFF",
       "byte 16: no object of this batch holds the 4 bytes at 0x300000"},
      {address + "send (8|M0) r4 r2 0xC 0x02206EFF", "its lengths say"},
      {"(W) send (8|M0) null r0 0x3 0x02000004", "does not enable"},
      {"(W) send (8|M0) r4 r0 0x2 0x021FF000", "an image fence needs L3SQCREG4"},
      {"cmp (8|M0) (lt)f1.0 r2.0<1>:d r3.0<8;8,1>:d 0:d", "WaClearArfDependenciesBeforeEot"},
      {"math.pow (8|M0) r2.0<1>:f r3.0<8;8,1>:f r4.0<8;8,1>:f\n mov (16|M0) r6.0<1>:d 0:d", "NarrowAfterPow"},
      {"send (8|M0) r127 r127 0xC 0x02106EFF", "NoOverlapInR127"},
      {"(W) wait n0.0<0;1,0>:ud", "a barrier that others never reach"},
  }));
  CHECK_THAT(submit(set_up + walker, assembly + "\n" + end_thread).fault, Catch::Contains(cause));
}

TEST_CASE("Denormal doubles are flushed unless cr0 says to keep them") {
  const std::string sum = address + R"((W) mov (1|M0) r5.0<1>:uq 21:uq
    (W) add (1|M0) r3.0<1>:df r5.0<0;1,0>:df r5.0<0;1,0>:df
    (W) send (1|M0) null r2 0xC 0x04026EFF
  )" + end_thread;
  CHECK(submit(set_up + walker, sum).first_word == 0);
  CHECK(submit(set_up + walker, "(W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x40:uw {Switch}\n" + sum).first_word == 42);
}

TEST_CASE("Broadwell has errata of its own") {
  const Dwords gen8_set_up =
      select_gpgpu + command(0x61010000, 16, {1, 0, 0, 1, 0, state_address | 1, 0, 1, 0, state_address | 1}) +
      front_end + command(0x70020000, 4, {0, 32, descriptor_offset}) + command(0x11000000, 3, {0x7034, 1});
  const auto [commands, assembly, flags, cause] = GENERATE(table<Dwords, std::string, uint32_t, std::string>({
      {command(0x7a000000, 6, {1 << 5}), "", 0, "StallWithFlush"},
      {walker + command(0x7a000000, 6, {1 << 2}), "", 0, "StallBeforeStateInvalidation"},
      {walker, "", 1 << 16, "GeneralStateSizeForSlm"},
      {walker, address + "send (8|M0) r4 r2 0xA 0x021100FF\n", 0, "WaNoA32ByteScatteredStatelessMessages"},
      {walker, "mov (8|M0) r2.2<1>:w r4.0<16;4,4>:w\n", 0, "EvenOwords"},
  }));
  CHECK_THAT(submit(gen8_set_up + commands, assembly + end_thread, flags, "bdw").fault, Catch::Contains(cause));
}

TEST_CASE("Each chip has its own rules") {
  const std::string multiply = "mul (8|M0) r2.0<1>:d r3.0<8;8,1>:d r4.0<8;8,1>:d\n" + end_thread;
  CHECK_THAT(submit(set_up + walker, multiply).fault, Catch::Equals(""));
  CHECK_THAT(submit(set_up + walker, multiply, 0, "bxt").fault, Catch::Contains("on an Atom"));
  CHECK_THAT(submit(set_up + walker, end_thread, 1 << 16).fault, Catch::Contains("L3 control register"));
  CHECK_THAT(submit(set_up + walker, "(W) send (8|M0) null r0 0x3 0x02000004\n" + end_thread, 1 << 21).fault,
             Catch::Contains("WaResetN0BeforeGatewayMessage"));
  const Dwords gen7_flush = command(0x7a000000, 5, {1 << 5});
  CHECK_THAT(submit(gen7_flush + gen7_flush + gen7_flush + gen7_flush, end_thread, 0, "ivb").fault,
             Catch::Contains("WaCsStallAtEveryFourthPipecontrol"));
  CHECK_THAT(submit(command(0x7a000000, 5, {1 << 20}), end_thread, 0, "ivb").fault,
             Catch::Contains("WaFlushOpOnCSStall"));
  CHECK_THAT(submit(command(0x11000000, 3, {0xb020}), end_thread, 0, "ivb").fault, Catch::Equals(""));
  CHECK_THAT(submit(command(0x11000000, 3, {0xb038}), end_thread, 0, "ivb").fault,
             Catch::Contains("command parser does not allow register 0xb038"));
}

}  // namespace cruller::test
