#include "drm/payload.h"

#include <algorithm>
#include <cstring>

namespace cruller::drm {

Inputs::Inputs(const Launch& launch) : dwords_(divide_up(sizeof(gen::Launch) + launch.args.size(), 4)) {
  std::ranges::copy(launch.args, reinterpret_cast<char*>(dwords_.data()) + sizeof(gen::Launch));
}

void Inputs::set_shape(const gen::Launch& shape) { std::memcpy(dwords_.data(), &shape, sizeof shape); }

void Inputs::add_image(const ImageLayout& image) {
  const auto narrow = [](size_t value) { return static_cast<int32_t>(value); };
  const gen::ImageInfo info{narrow(image.size[0]), narrow(image.size[1]), narrow(image.size[2]),
                            narrow(image.format.image_channel_order), narrow(image.format.image_channel_data_type)};
  dwords_.resize(dwords_.size() + sizeof info / 4);
  std::memcpy(&dwords_[dwords_.size() - sizeof info / 4], &info, sizeof info);
}

void Inputs::copy_arguments(Heap& heap, const gen::KernelCode& code, size_t size) {
  constexpr size_t place = offsetof(gen::Launch, arguments_address);
  if (std::ranges::count(code.constants, place / 4) == 0) return;
  const uint32_t copy = heap.add(size, 128);
  std::memcpy(&heap.word(copy), &dwords_[sizeof(gen::Launch) / 4], size);
  set_address(place, {heap.start().object, copy});
}

void Inputs::write_constants(Heap& heap, uint32_t offset, const gen::KernelCode& code) const {
  for (const uint32_t index : code.constants) {
    heap.word(offset) = index < dwords_.size() ? dwords_[index] : code.literals[index - dwords_.size()];
    const auto address = std::ranges::find(addresses_, index, &std::pair<uint32_t, Address>::first);
    if (address != addresses_.end()) heap.point(offset, address->second);
    offset += 4;
  }
}

void Inputs::add_payload(Batch& batch, const gen::KernelCode& code, const std::array<uint32_t, 3>& local_size,
                         Walker& walker) const {
  const uint32_t id_size = round_up(walker.simd_width * sizeof(uint16_t), gen::register_size);
  const uint32_t ids_size = code.local_id_count * id_size;
  const uint32_t constants_size = round_up(4 * code.constants.size(), gen::register_size);
  const bool shares_constants = batch.generation().has_indirect_data;
  const uint32_t shared_size = shares_constants ? constants_size : 0;
  const uint32_t thread_size = ids_size + constants_size - shared_size;
  walker.cross_thread_registers = shared_size / gen::register_size;
  walker.per_thread_registers = thread_size / gen::register_size;
  walker.payload_size = round_up(shared_size + walker.threads() * thread_size, 64);

  Heap& heap = batch.dynamic;
  walker.payload = heap.add(walker.payload_size, 64);
  if (shares_constants) write_constants(heap, walker.payload, code);
  std::array<uint32_t, 3> id{};
  for (uint32_t thread = 0; thread < walker.threads(); ++thread) {
    const uint32_t start = walker.payload + shared_size + thread * thread_size;
    for (uint32_t lane = 0; lane < walker.simd_width; ++lane) {
      for (uint32_t axis = 0; axis < code.local_id_count; ++axis) {
        heap.word(start + axis * id_size + 2 * lane) |= id[axis] << lane % 2 * 16;
      }
      for (int axis = 0; axis < 3 && ++id[axis] == local_size[axis]; ++axis) id[axis] = 0;
    }
    if (!shares_constants) write_constants(heap, start + ids_size, code);
  }
}

unsigned curbe_registers_of_thread(const gen::KernelCode& code, unsigned simd_width) {
  return code.local_id_count * divide_up(simd_width * sizeof(uint16_t), gen::register_size) +
         divide_up(4 * code.constants.size(), gen::register_size);
}

}  // namespace cruller::drm
