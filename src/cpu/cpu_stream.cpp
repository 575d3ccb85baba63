#include "cpu/cpu_stream.h"

#include <cstring>

#include "common/float_state.h"
#include "cpu/tiling.h"
#include "runtime/image_view.h"
#include "runtime/printf.h"
#include "runtime/system.h"
#include "runtime/thread_pool.h"

namespace cruller::cpu {
namespace {

/// A tile's width when groups do not matter: whole packets and whole cache lines, whatever the kernel.
constexpr size_t free_tile_width = 64;

// Costs are in instructions, by the compiler's rough count.
constexpr size_t surely_worth_sharing = 400'000;
constexpr size_t chunk_cost = 40'000;
/// The count knows nothing of loops that run to an argument, so a launch that looks small has a part timed first.
constexpr size_t probe_fraction = 8;
constexpr uint64_t worth_sharing_ns = 15'000;
constexpr size_t fewest_chunks_per_thread = 8;
constexpr size_t most_chunks_per_thread = 64;

/// A kernel's rounding must not follow the host's mode, nor the host see a kernel's exception flags.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if ((host_ & ~float_flags) != default_float_state) set_float_state(default_float_state);
  }
  ~DefaultFloatMode() {
    if (float_state() != host_) set_float_state(host_);
  }

 private:
  FloatState host_ = float_state();
};

/// Generated code lacks the type signature that UBSan looks for in front of a function.
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
void call_kernel(Entry entry, const void* args, const Launch& shape, const Span& span, void* local, void* scratch) {
  entry(args, &shape, &span, local, scratch);
}

bool buffers_are_apart(const cruller::Launch& launch) {
  const std::vector<KernelArg>& declared = launch.kernel().args;
  const auto is_memory = [](const KernelArg& arg) {
    return arg.kind != ArgKind::value && arg.kind != ArgKind::local && arg.kind != ArgKind::sampler;
  };
  // A pointer to shared virtual memory may have no binding, and then its extent is unknown.
  return std::ranges::count_if(declared, is_memory) == std::ssize(launch.bindings) && launch.has_apart_memory();
}

/// Calls `run(begin, end, seat)` for ranges that cover the tiles, and returns how many threads took part.
template <class Run>
unsigned share_tiles(const Tiling& tiling, size_t cost, const Run& run) {
  const size_t end = tiling.count();
  const unsigned threads = end > 1 ? pool_size() : 1;
  size_t begin = 0;
  bool worth_it = threads > 1;
  if (worth_it && cost < surely_worth_sharing && end >= probe_fraction) {
    begin = end / probe_fraction;
    const uint64_t start = now_ns();
    run(0, begin, 0);
    worth_it = (now_ns() - start) * (probe_fraction - 1) >= worth_sharing_ns;
  }
  if (!worth_it) return run(begin, end, 0), 1;

  const size_t wanted =
      std::clamp(cost / chunk_cost, threads * fewest_chunks_per_thread, threads * most_chunks_per_thread);
  size_t chunk = divide_up(end - begin, wanted);
  if (chunk > tiling.row()) chunk -= chunk % tiling.row();
  return parallel_for(divide_up(end - begin, chunk), [&](size_t index, unsigned seat) {
    run(begin + index * chunk, std::min(end, begin + (index + 1) * chunk), seat);
  });
}

}  // namespace

const std::byte* CpuStream::bind(const cruller::Launch& launch) {
  const size_t views_offset = round_up(launch.args.size(), alignof(ImageView));
  std::byte* block = args_.reserve(views_offset + launch.bindings.size() * sizeof(ImageView));
  std::memcpy(block, launch.args.data(), launch.args.size());
  auto* view = reinterpret_cast<ImageView*>(block + views_offset);
  for (const Binding& binding : launch.bindings) {
    const KernelArg& arg = launch.kernel().args[binding.arg];
    std::byte* data = binding.memory->on_host(binding.use) + binding.offset;
    void* handle = data;
    if (arg.kind == ArgKind::image) handle = std::construct_at(view++, view_of(*binding.memory->image(), data));
    std::memcpy(block + arg.offset, &handle, sizeof handle);
  }
  for (const Ref<Memory>& memory : launch.reachable) memory->on_host(Use::update);
  return block;
}

void CpuStream::launch(const cruller::Launch& launch, Counters& counters) {
  const auto& module = static_cast<const LoadedModule&>(*launch.module);
  if (Footprints* footprints = module.footprints())
    footprints->clear_around(launch, module.binary().kernels[1], [&] { run(launch, 1); });
  counters.threads = run(launch, launch.kernel_index);
}

unsigned CpuStream::run(const cruller::Launch& launch, uint32_t kernel_index) {
  const auto& module = static_cast<const LoadedModule&>(*launch.module);
  const KernelInfo& kernel = module.binary().kernels[kernel_index];
  const KernelCode& code = module.code(kernel_index);
  const Entry entry = module.entry(kernel_index);
  const Range& range = launch.range;

  Launch shape{range.offset, range.global, range.group, {}, range.dimensions, nullptr, 0};
  for (int axis = 0; axis < 3; ++axis) shape.group_count[axis] = divide_up(range.global[axis], range.group[axis]);
  if (kernel.uses_printf) {
    if (!printf_buffer_) {
      printf_buffer_ = allocate_host_memory(printf_buffer_size);
      start_printf_buffer(printf_buffer_.get());
    }
    shape.printf_buffer = printf_buffer_.get();
  }

  const std::byte* args = bind(launch);
  shape.buffers_are_apart = buffers_are_apart(launch);
  const size_t lanes = round_up(range.group[0], kernel.simd_width) * range.group[1] * range.group[2];
  const size_t scratch_offset = round_up(launch.local_memory_size, memory_alignment) + host_slack;
  const size_t scratch_size = saturating_add(code.scratch_size, saturating_multiply(code.scratch_per_item, lanes));
  require(scratch_size <= largest_allocation, CL_OUT_OF_RESOURCES, "a group of kernel ", kernel.name, " needs ",
          scratch_size, " bytes of private memory, and may have ", largest_allocation, "; use smaller groups");
  const size_t workspace_size = scratch_offset + scratch_size;
  const Tiling tiling(range.global, code.ignores_groups ? Size3{free_tile_width, 1, 1} : range.group);
  const size_t seats = tiling.count() > 1 ? pool_size() : 1;
  if (workspaces_.size() < seats) workspaces_.resize(seats);

  const size_t cost = saturating_multiply(volume(range.global), code.cost) / kernel.simd_width;
  const unsigned threads = share_tiles(tiling, cost, [&](size_t begin, size_t end, unsigned seat) {
    std::byte* workspace = workspaces_[seat].reserve(workspace_size);
    const DefaultFloatMode mode;
    see_loaded_code();
    tiling.cover(begin, end, [&](const Span& span) {
      call_kernel(entry, args, shape, span, workspace, workspace + scratch_offset);
    });
  });
  if (kernel.uses_printf) print_printf_buffer(printf_buffer_.get(), module.binary().printf_strings, requests);
  return threads;
}

}  // namespace cruller::cpu
