#include "cuda/cuda_stream.h"

#include <algorithm>
#include <cstring>

#include "common/kernel_io.h"
#include "cuda/entry_choice.h"
#include "cuda/grids.h"
#include "runtime/image_view.h"
#include "runtime/printf.h"

namespace cruller::cuda {
namespace {

constexpr size_t most_inviting_rounds = 24;

}  // namespace

CudaStream::CudaStream(Device& device, const Card& card) : device_(device), card_(card) {
  const Current current(card.context());
  check(driver().cuStreamCreate(&handle_, CU_STREAM_NON_BLOCKING), "make a queue");
}

CudaStream::~CudaStream() {
  const Current current(card_.context());
  driver().cuStreamDestroy(handle_);
}

CardMemory& CudaStream::on_card(Storage& storage, ByteRange range, Use use) {
  if (storage.traits().descriptor >= 0) shared_.emplace_back(&storage, range);
  return static_cast<CardMemory&>(storage.on_device(device_, range, use));
}

CUdeviceptr CudaStream::address_of(const Place& place, const Size3& extent, Use use) {
  if (!place.memory) return place.offset;
  const ByteRange range = place.memory->range(place.offset, place.span(extent));
  return on_card(place.memory->storage(), range, use).address() + range.offset;
}

void CudaStream::add_parameter(void* value, size_t size) {
  parameters_.push_back(value);
  sizes_.push_back(size);
}

void CudaStream::bind_arguments(const Launch& launch) {
  const KernelInfo& info = launch.kernel();
  args_ = launch.args;
  parameters_.clear();
  sizes_.clear();
  for (const KernelArg& arg : info.args) add_parameter(&args_[arg.offset], arg.size);
  addresses_.clear();
  views_.clear();
  views_.reserve(launch.bindings.size());
  for (const Binding& binding : launch.bindings) {
    const Memory& memory = *binding.memory;
    const CUdeviceptr address =
        addresses_.emplace_back(on_card(memory.storage(), memory.range(), binding.use).address() + memory.offset());
    std::memcpy(parameters_[binding.arg], &address, sizeof address);
    if (info.args[binding.arg].kind != ArgKind::image) continue;
    parameters_[binding.arg] = &views_.emplace_back(view_of(*memory.image(), reinterpret_cast<void*>(address)));
    sizes_[binding.arg] = sizeof(cpu::ImageView);
  }
}

/// Returns whether the launch before may write one of them.
bool CudaStream::bind_textures(const Launch& launch, const ptx::Entry& entry) {
  bool is_written = false;
  textures_.clear();
  textures_.reserve(entry.textures.size());
  for (const ptx::Texture& texture : entry.textures) {
    uint32_t sampler = texture.sampler;
    if (texture.sampler_is_argument) std::memcpy(&sampler, parameters_[texture.sampler], sizeof sampler);
    if (texture.has_whole_coordinates) sampler &= ptx::sampler_address_mode;
    const Memory& image = *std::ranges::find(launch.bindings, texture.image, &Binding::arg)->memory;
    CardMemory& memory = on_card(image.storage(), image.range(), Use::read);
    textures_.push_back(memory.textures().get(*image.image(), memory.address() + image.offset(), sampler));
    add_parameter(&textures_.back(), sizeof(CUtexObject));
    is_written |= std::ranges::count(last_written_, &image.storage()) != 0;
  }
  return is_written;
}

void CudaStream::launch(const Launch& launch, Counters& /*counters*/) {
  const KernelInfo& info = launch.kernel();
  const CudaModule::Kernel& kernel = static_cast<const CudaModule&>(*launch.module).kernel(launch.kernel_index);
  bind_arguments(launch);
  const size_t choice = choose_entry(card_, kernel.code, launch, addresses_);
  const ptx::Entry& entry = kernel.code.entries[choice];
  Launcher& launcher = kernel.launchers[choice];

  const Current current(card_.context());
  ptx::Launch shape{};
  add_parameter(&shape, sizeof shape);
  const bool may_overlap = !bind_textures(launch, entry) && kernel.code.may_start_early;
  last_written_.clear();
  for (const Binding& binding : launch.bindings) {
    if (binding.use != Use::read) last_written_.push_back(&binding.memory->storage());
  }
  const CUdeviceptr printf_address = info.uses_printf ? start_printf() : 0;
  const auto start = [&](const Grid& grid) {
    shape = grid.launch;
    shape.printf_buffer = printf_address;
    CUDA_KERNEL_NODE_PARAMS node{launcher.function, {}, parameters_.data()};
    std::ranges::copy(grid.blocks, node.shape.gridDim);
    std::ranges::copy(grid.block, node.shape.blockDim);
    if (!kernel.code.ignores_groups) node.shape.sharedMemBytes = ptx::reserved_shared_memory + launch.local_memory_size;
    if (graphs_) return graphs_->add(launch.module, launcher, node, sizes_);
    // Overlap saves the card's time, and a graph the host's, which is what limits a small grid or an idle card.
    const size_t rounds = volume(grid.blocks) / card_.multiprocessors();
    const bool overlaps = std::exchange(is_busy_, true) && may_overlap;
    // An invitation halves the rate at which blocks start, and into a card with room they would crowd unevenly.
    const bool invites = rounds < most_inviting_rounds && rounds * volume(grid.block) >= Card::resident_threads;
    shape.overlap = !overlaps ? ptx::Overlap::none : invites ? ptx::Overlap::wait_and_invite : ptx::Overlap::wait;
    if ((overlaps && rounds > 0) || !launcher.start_by_graph(node, handle_)) launcher.start(node, handle_, overlaps);
  };
  for_each_grid(launch.range, entry, kernel.code.ignores_groups, card_.multiprocessors(), std::ref(start));
  if (info.uses_printf) end_printf(launch);
}

bool CudaStream::launch_early(const Launch& launch) noexcept {
  const auto is_here = [&](const Binding& binding) {
    return binding.memory->storage().is_on(device_, binding.memory->range());
  };
  if (early_failure_ || launch.kernel().uses_printf || !std::ranges::all_of(launch.bindings, is_here)) return false;
  try {
    Counters unused{};
    this->launch(launch, unused);
  } catch (...) {
    early_failure_ = std::current_exception();
  }
  return true;
}

void CudaStream::replay(ReplayState* state, const std::function<void()>& commands) {
  if (!state) return commands();
  auto& graphs = static_cast<ReplayGraphs&>(*state);
  const std::lock_guard lock(graphs.mutex);
  graphs.rewind();
  graphs_ = &graphs;
  try {
    commands();
    start_graph();
  } catch (...) {
    graphs_ = nullptr;
    throw;
  }
  graphs_ = nullptr;
}

void CudaStream::start_graph() {
  if (!graphs_) return;
  const Current current(card_.context());
  is_busy_ = true;
  graphs_->start(handle_);
}

CUdeviceptr CudaStream::start_printf() {
  if (!printf_buffer_) {
    printed_ = allocate_host_memory(printf_buffer_size);
    start_printf_buffer(printed_.get());
    printf_buffer_.emplace(card_, printed_.get(), printf_buffer_size);
    printf_buffer_->upload(0, printf_buffer_size);
  }
  return printf_buffer_->address();
}

void CudaStream::end_printf(const Launch& launch) {
  finish();
  PrintfHeader header{};
  printf_buffer_->download(0, sizeof header);
  std::memcpy(&header, printed_.get(), sizeof header);
  const size_t size = sizeof header + std::min<size_t>(header.used, printf_buffer_size - sizeof header);
  printf_buffer_->download(0, size);
  print_printf_buffer(printed_.get(), launch.module->binary().printf_strings, requests);
  printf_buffer_->upload(0, size);
}

void CudaStream::copy(const Copy& copy) {
  start_graph();
  if (!copy.from.memory && !copy.to.memory) return Stream::copy(copy);
  const uintptr_t from = address_of(copy.from, copy.extent, Use::read);
  const uintptr_t to = address_of(copy.to, copy.extent, copy.to.use_as_target(copy.extent));
  const bool is_one_run = copy.from.is_packed(copy.extent) && copy.to.is_packed(copy.extent);
  const auto [width, rows, slices] = is_one_run ? Size3{volume(copy.extent), 1, 1} : copy.extent;
  const size_t from_pitch = std::max(copy.from.row_pitch, width), to_pitch = std::max(copy.to.row_pitch, width);
  const Current current(card_.context());
  is_busy_ = true;
  for (size_t z = 0; z < slices; ++z) {
    const uintptr_t source = from + z * copy.from.slice_pitch, target = to + z * copy.to.slice_pitch;
    if (!copy.from.memory) {
      card_.staging().move(
          {Direction::to_card, reinterpret_cast<std::byte*>(source), from_pitch, target, to_pitch, width, rows},
          handle_);
    } else if (!copy.to.memory) {
      card_.staging().move(
          {Direction::to_host, reinterpret_cast<std::byte*>(target), to_pitch, source, from_pitch, width, rows},
          handle_);
    } else {
      const CUDA_MEMCPY2D box{{.MemoryType = CU_MEMORYTYPE_DEVICE, .Device = source, .Pitch = from_pitch},
                              {.MemoryType = CU_MEMORYTYPE_DEVICE, .Device = target, .Pitch = to_pitch},
                              width,
                              rows};
      copy_rows(box, handle_);
    }
  }
}

void CudaStream::fill(const Fill& fill) {
  start_graph();
  const size_t unit = fill.pattern.size(), size = volume(fill.extent);
  if (!fill.to.memory || !fill.to.is_packed(fill.extent) ||
      (fill.to.memory->offset() + fill.to.offset) % std::min<size_t>(unit, 4) != 0)
    return Stream::fill(fill);
  const CUdeviceptr start = address_of(fill.to, fill.extent, Use::overwrite);
  const Current current(card_.context());
  is_busy_ = true;
  uint32_t word = 0;
  std::memcpy(&word, fill.pattern.data(), std::min(unit, sizeof word));
  if (unit == 1) return check(driver().cuMemsetD8Async(start, word, size, handle_), "fill memory");
  if (unit == 2) return check(driver().cuMemsetD16Async(start, word, size / 2, handle_), "fill memory");
  if (unit == 4) return check(driver().cuMemsetD32Async(start, word, size / 4, handle_), "fill memory");
  check(driver().cuMemcpyHtoDAsync(start, fill.pattern.data(), unit, handle_), "fill memory");
  for (size_t done = unit; done < size; done *= 2) {
    check(driver().cuMemcpyDtoDAsync(start + done, start, std::min(done, size - done), handle_), "fill memory");
  }
}

void CudaStream::finish() {
  start_graph();
  const auto shared = std::exchange(shared_, {});
  const std::exception_ptr failure = std::exchange(early_failure_, nullptr);
  if (std::exchange(is_busy_, false)) {
    const Current current(card_.context());
    check(driver().cuStreamSynchronize(handle_), "finish its work");
  }
  if (failure) std::rethrow_exception(failure);
  for (const auto& [storage, range] : shared) storage->on_host(range, Use::update);
}

}  // namespace cruller::cuda
