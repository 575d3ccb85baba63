#include "cuda/textures.h"

#include <algorithm>
#include <utility>

#include "common/ptx_abi.h"

namespace cruller::cuda {
namespace {

struct TexelType {
  cl_channel_type type;
  unsigned format;
  bool is_integer;
};
// CL_SNORM_INT8 is left out: the units filter it too coarsely for the Khronos tests.
constexpr TexelType texel_types[] = {
    {CL_UNORM_INT8, CU_AD_FORMAT_UNSIGNED_INT8, false},
    {CL_UNORM_INT16, CU_AD_FORMAT_UNSIGNED_INT16, false},
    {CL_SNORM_INT16, CU_AD_FORMAT_SIGNED_INT16, false},
    {CL_HALF_FLOAT, CU_AD_FORMAT_HALF, false},
    {CL_FLOAT, CU_AD_FORMAT_FLOAT, false},
    {CL_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT8, true},
    {CL_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT16, true},
    {CL_UNSIGNED_INT32, CU_AD_FORMAT_UNSIGNED_INT32, true},
    {CL_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8, true},
    {CL_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, true},
    {CL_SIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, true},
};

const TexelType* texel_type(const cl_image_format& format) {
  const auto* found = std::ranges::find(texel_types, format.image_channel_data_type, &TexelType::type);
  return found == std::end(texel_types) ? nullptr : found;
}

/// For the orders that kernels/ptx/textures.cl knows, and otherwise 0.
unsigned channel_count(const cl_image_format& format) {
  const cl_channel_order order = format.image_channel_order;
  return order == CL_R ? 1 : order == CL_RG ? 2 : order == CL_RGBA || order == CL_BGRA ? 4 : 0;
}

CUDA_TEXTURE_DESC sampling_for(uint32_t sampler, bool is_integer) {
  const bool is_linear = (sampler & ptx::sampler_linear) && !is_integer;
  // With no address mode, a filter blends in the border, as it does where images are plain memory.
  const unsigned modes[] = {is_linear ? CU_TR_ADDRESS_MODE_BORDER : CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP,
                            CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_MIRROR};
  CUDA_TEXTURE_DESC sampling;
  std::ranges::fill(sampling.addressMode, modes[(sampler & ptx::sampler_address_mode) / 2 % std::size(modes)]);
  sampling.filterMode = is_linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  sampling.flags = (is_integer ? CU_TRSF_READ_AS_INTEGER : 0) |
                   (sampler & ptx::sampler_normalised ? CU_TRSF_NORMALIZED_COORDINATES : 0);
  return sampling;
}

}  // namespace

bool Textures::can_view(const Card& card, const ImageLayout& image, CUdeviceptr start) {
  const Card::TextureLimits& limits = card.texture_limits();
  return texel_type(image.format) && channel_count(image.format) != 0 && start % limits.alignment == 0 &&
         image.row_pitch % limits.pitch_alignment == 0 && image.row_pitch <= limits.pitch;
}

CUtexObject Textures::get(const ImageLayout& image, CUdeviceptr start, uint32_t sampler) {
  const uint64_t format = uint64_t{image.format.image_channel_order} << 32 | image.format.image_channel_data_type;
  const std::array<uint64_t, 6> key{start, image.size[0], image.size[1], image.row_pitch, format, sampler};
  const std::lock_guard lock(mutex_);
  if (const auto known = objects_.find(key); known != objects_.end()) return known->second;
  const TexelType& type = *texel_type(image.format);
  const CUDA_RESOURCE_DESC resource{.devPtr = start,
                                    .format = type.format,
                                    .numChannels = channel_count(image.format),
                                    .width = image.size[0],
                                    .height = image.size[1],
                                    .pitchInBytes = image.row_pitch};
  const CUDA_TEXTURE_DESC sampling = sampling_for(sampler, type.is_integer);
  CUtexObject object = 0;
  check(driver().cuTexObjectCreate(&object, &resource, &sampling, nullptr), "make a texture");
  return objects_[key] = object;
}

void Textures::clear() {
  for (const auto& [key, object] : std::exchange(objects_, {})) driver().cuTexObjectDestroy(object);
}

}  // namespace cruller::cuda
