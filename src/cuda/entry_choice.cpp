#include "cuda/entry_choice.h"

#include <algorithm>

#include "cuda/textures.h"

namespace cruller::cuda {
namespace {

bool is_of_class(const cl_image_format& format, cpu::ImageClass images) {
  const auto [order, type] = format;
  if (images == cpu::ImageClass::any) return true;
  if (images == cpu::ImageClass::usual)
    return std::ranges::count(cpu::usual_channel_types, static_cast<int32_t>(type)) != 0 && order != CL_sRGBA &&
           order != CL_sBGRA;
  return (type == CL_UNORM_INT8 || type == CL_UNSIGNED_INT8) &&
         order == (images == cpu::ImageClass::r8 ? CL_R : CL_RGBA);
}

bool suits_images(const Card& card, const ptx::Entry& entry, const Launch& launch,
                  std::span<const CUdeviceptr> addresses) {
  for (size_t i = 0; i < addresses.size(); ++i) {
    const Binding& binding = launch.bindings[i];
    if (launch.kernel().args[binding.arg].kind != ArgKind::image) continue;
    const ImageLayout& image = *binding.memory->image();
    const bool is_texture = std::ranges::count(entry.textures, binding.arg, &ptx::Texture::image) != 0;
    if (is_texture ? !Textures::can_view(card, image, addresses[i]) : !is_of_class(image.format, entry.images))
      return false;
  }
  return true;
}

bool suits_size(const Card& card, const ptx::Entry& entry, const Size3& global) {
  const auto [across, down] = entry.items_per_thread;
  if (across * down == 1 || entry.is_for_any_size) return true;
  const size_t enough_threads = card.multiprocessors() * Card::resident_threads / 2;
  return volume(global) >= enough_threads * across * down && global[0] >= size_t{ptx::warp_size} * across &&
         global[1] >= down;
}

}  // namespace

size_t choose_entry(const Card& card, const ptx::KernelCode& code, const Launch& launch,
                    std::span<const CUdeviceptr> addresses) {
  const auto suits = [&](const ptx::Entry& entry) {
    return suits_size(card, entry, launch.range.global) && suits_images(card, entry, launch, addresses) &&
           (!entry.needs_apart_memory || launch.has_apart_memory());
  };
  return std::ranges::find_if(code.entries.begin(), code.entries.end() - 1, suits) - code.entries.begin();
}

}  // namespace cruller::cuda
