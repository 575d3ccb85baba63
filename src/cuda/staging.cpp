#include "cuda/staging.h"

#include <algorithm>

#include "runtime/host_copy.h"

namespace cruller::cuda {
namespace {

constexpr size_t staging_size = size_t{8} << 20, smallest_staged = size_t{512} << 10;
/// Pinning takes as long as the driver's way of moving this much, so a program that moves less is spared it.
constexpr size_t moved_before_pinning = size_t{32} << 20;

void move_by_driver(const Transfer& transfer, CUstream stream) {
  const bool is_up = transfer.direction == Direction::to_card;
  const CUDA_MEMCPY2D::Side host{.MemoryType = CU_MEMORYTYPE_HOST, .Host = transfer.host, .Pitch = transfer.host_pitch};
  const CUDA_MEMCPY2D::Side card{
      .MemoryType = CU_MEMORYTYPE_DEVICE, .Device = transfer.card, .Pitch = transfer.card_pitch};
  copy_rows({is_up ? host : card, is_up ? card : host, transfer.width, transfer.rows}, stream);
}

CUresult copy_row(const CUDA_MEMCPY2D& box, size_t row, CUstream stream) {
  const size_t from = row * box.src.Pitch, to = row * box.dst.Pitch, size = box.WidthInBytes;
  if (box.src.MemoryType == CU_MEMORYTYPE_HOST)
    return driver().cuMemcpyHtoDAsync(box.dst.Device + to, static_cast<std::byte*>(box.src.Host) + from, size, stream);
  if (box.dst.MemoryType == CU_MEMORYTYPE_HOST)
    return driver().cuMemcpyDtoHAsync(static_cast<std::byte*>(box.dst.Host) + to, box.src.Device + from, size, stream);
  return driver().cuMemcpyDtoDAsync(box.dst.Device + to, box.src.Device + from, size, stream);
}

}  // namespace

void copy_rows(const CUDA_MEMCPY2D& box, CUstream stream) {
  if (box.Height > 1) {
    // The driver may refuse a pitch that cuMemAllocPitch did not choose, and refuses one above the card's limit.
    const CUresult result = driver().cuMemcpy2DAsync(&box, stream);
    if (result != CUDA_ERROR_INVALID_VALUE) return check(result, "copy memory");
  }
  for (size_t row = 0; row < box.Height; ++row) check(copy_row(box, row, stream), "copy memory");
}

bool Staging::is_worth_having(size_t size) {
  moved_without_ += size;
  if (pinned_ || moved_without_ <= moved_before_pinning) return pinned_;
  moved_without_ = 0;
  void* memory = nullptr;
  if (driver().cuMemHostAlloc(&memory, staging_size, 0) == 0) pinned_ = static_cast<std::byte*>(memory);
  return pinned_;
}

void Staging::move(const Transfer& transfer, CUstream stream) {
  const size_t size = transfer.width * transfer.rows;
  const std::unique_lock lock(mutex_, std::try_to_lock);  // Whoever has it may be waiting for a long kernel.
  if (!lock || size < smallest_staged || !is_worth_having(size)) return move_by_driver(transfer, stream);
  check(driver().cuStreamSynchronize(stream), "finish its work");  // An earlier copy may be writing the host's memory.
  const size_t width = std::min(transfer.width, staging_size), rows = staging_size / width;
  for (size_t y = 0; y < transfer.rows; y += rows) {
    for (size_t x = 0; x < transfer.width; x += width) {
      Transfer piece = transfer;
      piece.host += y * transfer.host_pitch + x;
      piece.card += y * transfer.card_pitch + x;
      piece.width = std::min(width, transfer.width - x);
      piece.rows = std::min(rows, transfer.rows - y);
      move_piece(piece, stream);
    }
  }
}

void Staging::move_piece(const Transfer& piece, CUstream stream) {
  const Place own = host_place(piece.host, piece.host_pitch), pinned = host_place(pinned_, piece.width);
  if (piece.direction == Direction::to_card) copy_on_host({own, pinned, {piece.width, piece.rows, 1}});
  move_by_driver({piece.direction, pinned_, piece.width, piece.card, piece.card_pitch, piece.width, piece.rows},
                 stream);
  check(driver().cuStreamSynchronize(stream), "copy memory");
  if (piece.direction == Direction::to_host) copy_on_host({pinned, own, {piece.width, piece.rows, 1}});
}

}  // namespace cruller::cuda
