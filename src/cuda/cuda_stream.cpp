#include "cuda/cuda_stream.h"

#include <algorithm>
#include <cstring>

#include "common/kernel_io.h"
#include "cuda/grids.h"
#include "runtime/image_view.h"
#include "runtime/printf.h"

namespace cruller::cuda {
namespace {

bool is_packed(const Place& place, const Size3& extent) {
  return (extent[1] == 1 || place.row_pitch == extent[0]) &&
         (extent[2] == 1 || place.slice_pitch == extent[0] * extent[1]);
}

/// What is written whole need not be uploaded first.
Use use_of_destination(const Place& place, const Size3& extent) {
  return is_packed(place, extent) && volume(extent) == place.memory->storage().size() ? Use::overwrite : Use::update;
}

bool shares_memory(const Launch& launch) {
  return std::ranges::any_of(launch.bindings, [&](const Binding& one) {
    return std::ranges::count(launch.bindings, &one.memory->storage(),
                              [](const Binding& other) { return &other.memory->storage(); }) > 1;
  });
}

bool is_of_class(const cpu::ImageView& view, cpu::ImageClass images) {
  if (images == cpu::ImageClass::any) return true;
  if (images == cpu::ImageClass::usual) {
    return std::ranges::count(cpu::usual_channel_types, view.channel_type) != 0 && view.channel_order != CL_sRGBA &&
           view.channel_order != CL_sBGRA;
  }
  return (view.channel_type == CL_UNORM_INT8 || view.channel_type == CL_UNSIGNED_INT8) &&
         view.channel_order == (images == cpu::ImageClass::r8 ? CL_R : CL_RGBA);
}

}  // namespace

CudaStream::CudaStream(Device& device, const Card& card) : device_(device), card_(card) {
  const Current current(card.context());
  check(driver().cuStreamCreate(&handle_, CU_STREAM_NON_BLOCKING), "make a queue");
}

CudaStream::~CudaStream() {
  const Current current(card_.context());
  driver().cuStreamDestroy(handle_);
}

CUdeviceptr CudaStream::address_of(const Memory& memory, Use use) {
  if (memory.storage().traits().descriptor >= 0) shared_.push_back(&memory.storage());
  return static_cast<CardMemory&>(memory.storage().on_device(device_, use)).address() + memory.offset();
}

size_t CudaStream::choose_entry(const ptx::KernelCode& code, const Launch& launch) const {
  const Range& range = launch.range;
  // Threads take several work-items only when that still leaves enough of them to fill the card.
  const size_t resident_threads = card_.multiprocessors() * size_t{1024};
  return std::ranges::find_if(
             code.entries.begin(), code.entries.end() - 1,
             [&](const ptx::Entry& entry) {
               const bool is_ample = volume(range.global) >= resident_threads * entry.items_per_thread &&
                                     range.global[0] >= ptx::warp_size * entry.items_per_thread;
               return (entry.items_per_thread == 1 || (is_ample && !shares_memory(launch))) &&
                      std::ranges::all_of(views_, [&](const auto& view) { return is_of_class(view, entry.images); });
             }) -
         code.entries.begin();
}

void CudaStream::launch(const Launch& launch, Counters& /*counters*/) {
  const KernelInfo& info = launch.kernel();
  const CudaModule::Kernel& kernel = static_cast<const CudaModule&>(*launch.module).kernel(launch.kernel_index);
  args_ = launch.args;
  parameters_.clear();
  for (const KernelArg& arg : info.args) parameters_.push_back(&args_[arg.offset]);
  views_.clear();
  views_.reserve(launch.bindings.size());
  for (const Binding& binding : launch.bindings) {
    const CUdeviceptr address = address_of(*binding.memory, binding.use) + binding.offset;
    std::memcpy(parameters_[binding.arg], &address, sizeof address);
    if (info.args[binding.arg].kind != ArgKind::image) continue;
    parameters_[binding.arg] =
        &views_.emplace_back(view_of(*binding.memory->image(), reinterpret_cast<void*>(address)));
  }

  const Current current(card_.context());
  is_busy_ = true;
  const size_t entry = choose_entry(kernel.code, launch);
  const size_t shared_size = kernel.code.ignores_groups ? 0 : ptx::reserved_shared_memory + launch.local_memory_size;
  const CUdeviceptr printf_address = info.uses_printf ? start_printf() : 0;
  ptx::Launch shape{};
  parameters_.push_back(&shape);
  const auto start = [&](const Grid& grid) {
    shape = grid.launch;
    shape.printf_buffer = printf_address;
    check(
        driver().cuLaunchKernel(kernel.functions[entry], grid.blocks[0], grid.blocks[1], grid.blocks[2], grid.block[0],
                                grid.block[1], grid.block[2], shared_size, handle_, parameters_.data(), nullptr),
        "start a kernel");
  };
  for_each_grid(launch.range, kernel.code.ignores_groups, kernel.code.entries[entry].items_per_thread, std::ref(start));
  if (info.uses_printf) end_printf(launch);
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
  print_printf_buffer(printed_.get(), launch.module->binary().printf_strings);
  printf_buffer_->upload(0, size);
}

void CudaStream::copy(const Copy& copy) {
  const auto side = [&](const Place& place, bool is_written) -> CUDA_MEMCPY2D::Side {
    const size_t pitch = std::max(place.row_pitch, copy.extent[0]);
    if (!place.memory)
      return {.MemoryType = CU_MEMORYTYPE_HOST, .Host = reinterpret_cast<void*>(place.offset), .Pitch = pitch};
    const CUdeviceptr start =
        address_of(*place.memory, is_written ? use_of_destination(place, copy.extent) : Use::read);
    return {.MemoryType = CU_MEMORYTYPE_DEVICE, .Device = start + place.offset, .Pitch = pitch};
  };
  if (!copy.from.memory && !copy.to.memory) return Stream::copy(copy);
  CUDA_MEMCPY2D box{side(copy.from, false), side(copy.to, true), copy.extent[0], copy.extent[1]};
  const Current current(card_.context());
  is_busy_ = true;
  if (is_packed(copy.from, copy.extent) && is_packed(copy.to, copy.extent)) {
    const size_t size = volume(copy.extent);
    return check(!copy.from.memory ? driver().cuMemcpyHtoDAsync(box.dst.Device, box.src.Host, size, handle_)
                 : !copy.to.memory ? driver().cuMemcpyDtoHAsync(box.dst.Host, box.src.Device, size, handle_)
                                   : driver().cuMemcpyDtoDAsync(box.dst.Device, box.src.Device, size, handle_),
                 "copy memory");
  }
  const auto advance = [](CUDA_MEMCPY2D::Side& at, size_t by) {
    if (at.Host) at.Host = static_cast<std::byte*>(at.Host) + by;
    if (at.Device) at.Device += by;
  };
  for (size_t slice = 0; slice < copy.extent[2]; ++slice) {
    check(driver().cuMemcpy2DAsync(&box, handle_), "copy memory");
    advance(box.src, copy.from.slice_pitch);
    advance(box.dst, copy.to.slice_pitch);
  }
}

void CudaStream::fill(const Fill& fill) {
  const size_t unit = fill.pattern.size(), size = volume(fill.extent);
  if (!fill.to.memory || !is_packed(fill.to, fill.extent) ||
      (fill.to.memory->offset() + fill.to.offset) % std::min<size_t>(unit, 4) != 0)
    return Stream::fill(fill);
  const CUdeviceptr start = address_of(*fill.to.memory, use_of_destination(fill.to, fill.extent)) + fill.to.offset;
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
  const std::vector<Storage*> shared = std::exchange(shared_, {});
  if (!std::exchange(is_busy_, false)) return;
  const Current current(card_.context());
  check(driver().cuStreamSynchronize(handle_), "finish its work");
  for (Storage* storage : shared) storage->on_host(Use::update);
}

}  // namespace cruller::cuda
