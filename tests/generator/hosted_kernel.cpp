#include "generator/hosted_kernel.h"

#include "common/error.h"
#include "generator/writer.h"

namespace cruller::test {
namespace {

constexpr size_t most_groups = 16;

void choose_grid(Writer& w, bool uses_groups) {
  const size_t down = w.one_in(2) ? 1 : 1 + w.below(4);
  if (w.kernel.may_be_refused) {
    w.kernel.grid = {{4096, 1}, {4096, 1}};
  } else if (uses_groups && w.one_in(8)) {
    const size_t column = 4 + w.below(37), across = 1 + w.below(4);
    w.kernel.grid = {{across, column * (1 + w.below(4))}, {1, column}};
  } else if (uses_groups) {
    const size_t across = w.one_in(3) ? 1 + w.below(40) : 4 << w.below(4), groups_across = 1 + w.below(4);
    w.kernel.grid = {{across * groups_across, down * (1 + w.below(4))}, {across, down}};
  } else {
    w.kernel.grid = {{size_t{1} + w.below(150), down}};
  }
}

void make_inputs(Writer& w) {
  HostedKernel& kernel = w.kernel;
  kernel.is_aliased = w.one_in(2);
  kernel.starts_a_page = w.one_in(2);
  kernel.is_misaligned = w.one_in(8);
  kernel.in.resize(Writer::input_size);
  for (uint8_t& byte : kernel.in) byte = w.bits();
  const uint64_t base = w.pick<uint64_t>({5'000'000'000, (uint64_t{1} << 31) - 99, (uint64_t{1} << 63) - 99});
  for (size_t i = 0; i < w.width() + 4; ++i) kernel.numbers.push_back(base + w.below(200));
  kernel.allowed.resize(w.items());
  kernel.expected.sums.resize(w.items());
  kernel.expected.counters.resize(most_groups * Writer::counters_each);
  for (size_t item = 0; item < w.items(); ++item) w.visits.push_back({item});
}

void write_statement(Writer& w, bool uses_groups) {
  if (uses_groups && !w.one_in(3)) {
    if (w.one_in(8)) return private_array(w, 8 + w.below(100));
    return w.pick({count_and_read_back, watch_counter, conditional_barriers, local_tile, local_tile, vector_tile})(w);
  }
  if (w.kernel.expected.canvas.empty() && w.one_in(16)) return filter_image(w);
  w.pick({load_with_large_terms, load_with_large_terms, load_with_large_terms, load_with_large_terms,
          store_with_large_terms, compute_with_large_terms, compute_with_large_terms, guarded_look_up, guarded_division,
          access_through_alias, branch_on_unspecified, pixel_arithmetic, pixel_arithmetic, sort_samples, strided_loop,
          three_byte_pixel})(w);
}

}  // namespace

HostedKernel generate_hosted_kernel(unsigned seed) {
  Writer w(seed);
  HostedKernel& kernel = w.kernel;
  kernel.may_be_refused = w.one_in(400);
  const bool uses_groups = kernel.may_be_refused || w.one_in(3);
  choose_grid(w, uses_groups);
  make_inputs(w);
  if (kernel.may_be_refused) private_array(w, 600'000);
  for (int count = kernel.may_be_refused ? 0 : 1 + w.below(2); count > 0; --count) write_statement(w, uses_groups);
  if (kernel.expected.work.empty()) w.reserve_work(1);

  if (uses_groups && w.one_in(2))
    kernel.source = concat("__attribute__((reqd_work_group_size(", w.group_size(0), ", ", w.group_size(1), ", 1)))\n");
  kernel.source +=
      "kernel void run(global ulong* sums, global const uchar* in, global const ulong* numbers, global const uint* "
      "allowed,\nglobal uchar* work, global uchar* same_work, global uint* counters, global uint* same_counters, "
      "global uint* junk";
  if (!kernel.expected.canvas.empty()) kernel.source += ",\nread_only image2d_t picture, write_only image2d_t canvas";
  for (size_t i = 0; i < kernel.scalars.size(); ++i)
    kernel.source += concat(", ulong a", i, " /* ", kernel.scalars[i], " */");
  kernel.source += concat(") {\nint x = get_global_id(0), y = get_global_id(1), id = y * ",
                          w.one_in(2) ? concat(w.width()) : "get_global_size(0)", " + x;\n", "ulong sum = 0;\n",
                          w.declarations, w.text, "sums[id] = sum;\n}\n");
  return std::move(kernel);
}

}  // namespace cruller::test
