#include "drm/self_test.h"

#include <algorithm>
#include <cstring>

#include "runtime/built_in.h"
#include "runtime/system.h"

namespace cruller::drm {
namespace {

using Words = std::span<const uint32_t>;

constexpr uint32_t test_seed = 0x9e3779b9;
constexpr size_t test_group = 64;
constexpr int64_t test_time_limit_ns = 2'000'000'000;

// What each kernel of kernels/built_in/self_test.cl leaves in word `i`.

uint32_t expect_arithmetic(Words in, uint32_t i) {
  uint32_t x = in[i] ^ test_seed;
  for (uint32_t round = 0; round < i % 7; ++round) {
    x = x & 1 ? x * 2654435761U + round : x >> 1 ^ static_cast<uint32_t>(uint64_t{x} * test_seed >> 32);
  }
  return x + (x & 0xfff) / 2 + 3 + (in[i / 4] >> i % 4 * 8 & 0xff);
}
uint32_t expect_groups(Words in, uint32_t i) {
  return 2 * i < in.size() ? (in[2 * i ^ 63] ^ test_seed) + (in[(2 * i + 1) ^ 63] ^ test_seed) : 0;
}
uint32_t expect_private_memory(Words in, uint32_t i) { return in[i] + (i % 48 + 48 - in[i] % 48) % 48 * test_seed; }
uint32_t expect_images(Words in, uint32_t i) { return __builtin_bswap32(in[std::min(i + (test_seed & 3), i | 63)]); }

constexpr std::pair<std::string_view, uint32_t (*)(Words, uint32_t)> test_kernels[] = {
    {"arithmetic", expect_arithmetic},
    {"groups", expect_groups},
    {"private_memory", expect_private_memory},
    {"images", expect_images}};

Ref<Memory> test_memory(size_t words, bool is_image) {
  Storage::Traits traits{.padded = true};
  if (is_image)
    traits.image = {CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, CL_UNORM_INT8}, {64, words / 64, 1}, 4, 256, 4 * words};
  return make_ref<Memory>(allocate_host_memory(4 * words, Placement::own_pages), 4 * words, traits);
}

/// Returns what was wrong with the result.
std::string run_test_kernel(Stream& stream, const Ref<Module>& module, size_t which, size_t size) {
  const auto& [name, expect] = test_kernels[which];
  const std::vector<KernelInfo>& kernels = module->binary().kernels;
  const KernelInfo& kernel = kernels.at(std::ranges::find(kernels, name, &KernelInfo::name) - kernels.begin());
  const Ref<Memory> in = test_memory(size, kernel.args[0].kind == ArgKind::image);
  const Ref<Memory> out = test_memory(size, kernel.args[1].kind == ArgKind::image);
  const std::span inputs(reinterpret_cast<uint32_t*>(in->on_host(Use::overwrite)), size);
  std::ranges::generate(inputs, [x = test_seed]() mutable { return x = x * 1664525 + 1013904223; });

  Launch launch{module,
                static_cast<uint32_t>(&kernel - kernels.data()),
                {1, {}, {size, 1, 1}, {test_group, 1, 1}},
                std::string(kernel.arg_block_size, '\0'),
                {{0, Use::read, in}, {1, Use::update, out}},
                {},
                kernel.local_memory_size};
  std::memcpy(&launch.args[kernel.args[2].offset], &test_seed, sizeof test_seed);
  Counters counters{};
  stream.launch(launch, counters);
  stream.finish();

  const Words results(reinterpret_cast<uint32_t*>(out->on_host(Use::read)), size);
  for (uint32_t i = 0; i < size; ++i) {
    if (results[i] != expect(inputs, i)) return concat("word ", i, " is ", results[i], ", not ", expect(inputs, i));
  }
  return {};
}

}  // namespace

std::vector<Finding> run_self_test(Device& device, std::span<const size_t> sizes) {
  std::vector<Finding> findings{{"loading", ""}};
  try {
    const std::string_view bytes = find_built_in("self_test", device);
    if (bytes.empty()) throw Error("this build of Cruller has no self-test for ", device.target().name);
    const Ref<Module> module = device.load(read_built_in(bytes));
    const std::unique_ptr<Stream> stream = device.open_stream();
    stream->set_time_limit(test_time_limit_ns);
    for (const size_t size : sizes) {
      for (size_t which = 0; which < std::size(test_kernels); ++which) {
        findings.push_back({concat(test_kernels[which].first, ", ", size, " work-items"), ""});
        findings.back().fault = run_test_kernel(*stream, module, which, size);
      }
    }
  } catch (const Error& error) {
    findings.back().fault = error.what();
  }
  return findings;
}

}  // namespace cruller::drm
