// Making images, and asking about them.
#include "api/image.h"

#include "api/external_memory.h"
#include "api/va_surface.h"
#include "runtime/host_copy.h"

namespace cruller::api {
namespace {

constexpr ImageType image_types[] = {
    {CL_MEM_OBJECT_IMAGE1D, "image1d_t", false, false, false},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", false, false, false},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", false, false, true},
    {CL_MEM_OBJECT_IMAGE2D, "image2d_t", true, false, false},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", true, false, true},
    {CL_MEM_OBJECT_IMAGE3D, "image3d_t", true, true, false},
};

Size3 largest_image(const Context& context, const ImageType& type) {
  if (type.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return {context.most(&DeviceLimits::max_image_buffer), 1, 1};
  const size_t side = context.most(type.has_depth ? &DeviceLimits::max_image_3d : &DeviceLimits::max_image_2d);
  return {side, side, context.most(&DeviceLimits::max_image_layers)};  // That bounds a depth too.
}

/// NV12 has half as many rows again, for its chroma.
size_t stored_rows(const ImageLayout& layout) {
  return is_planar(layout.format) ? layout.size[1] / 2 * 3 : layout.size[1];
}

size_t stored_size(const ImageLayout& layout) {
  return is_planar(layout.format) ? saturating_add(layout.slice_pitch, layout.row_pitch * (layout.size[1] / 2))
                                  : saturating_multiply(layout.slice_pitch, layout.size[2]);
}

/// cl_intel_planar_yuv: the description's depth is the number of a plane.
Ref<MemObject> make_plane(MemObject& planar, cl_mem_flags flags, const cl_image_format* format,
                          const cl_image_desc& description) {
  const size_t plane = description.image_depth;
  require(description.image_type == CL_MEM_OBJECT_IMAGE2D && plane <= 1, CL_INVALID_IMAGE_DESCRIPTOR,
          "an NV12 image has two planes, which are 2D images");
  require(format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  require(
      format->image_channel_order == (plane == 0 ? CL_R : CL_RG) && format->image_channel_data_type == CL_UNORM_INT8,
      CL_IMAGE_FORMAT_NOT_SUPPORTED, "an NV12 image's planes are CL_R and CL_RG, of CL_UNORM_INT8");
  ImageLayout layout = *planar.image();
  layout.format = *format;
  layout.pixel_size = pixel_size(*format);
  layout.size = {layout.size[0] >> plane, layout.size[1] >> plane, 1};
  layout.slice_pitch = layout.row_pitch * layout.size[1];
  const size_t offset = plane == 0 ? 0 : planar.origin().chroma_offset;
  return make_ref<MemObject>(planar.context(), checked_view_origin(layout.type, flags, planar, offset), planar, offset,
                             image_extent(layout), layout);
}

Ref<MemObject> make_image_view(MemObject& source, cl_mem_flags flags, ImageLayout layout) {
  Context& context = source.context();
  constexpr cl_int code = CL_INVALID_IMAGE_DESCRIPTOR;
  if (const ImageLayout* other = source.image()) {
    require(layout.type == CL_MEM_OBJECT_IMAGE2D && other->type == layout.type && other->size == layout.size, code,
            "an image made from an image must be 2D, and of the same size");
    require(other->format.image_channel_data_type == layout.format.image_channel_data_type &&
                other->pixel_size == layout.pixel_size,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "an image made from an image may differ only in the order of its channels");
    layout.row_pitch = other->row_pitch;
    layout.slice_pitch = other->slice_pitch;
  } else {
    require(source.origin().type == CL_MEM_OBJECT_BUFFER, code, "an image cannot be made from a pipe");
    require(layout.type == CL_MEM_OBJECT_IMAGE2D || layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER, code,
            "this type of image cannot be made from a buffer");
    require(image_extent(layout) <= source.size(), code, "the image needs ", image_extent(layout),
            " bytes, and the buffer has ", source.size());
    const size_t alignment = context.most(&DeviceLimits::image_pitch_alignment) * layout.pixel_size;
    require(layout.type != CL_MEM_OBJECT_IMAGE2D || layout.row_pitch % alignment == 0,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the row pitch must be a multiple of ", alignment);
  }
  MemObject::Origin origin = checked_view_origin(layout.type, flags, source, 0);
  origin.chroma_offset = layout.slice_pitch;
  return make_ref<MemObject>(context, std::move(origin), source, 0, std::min(stored_size(layout), source.size()),
                             layout);
}

Ref<MemObject> make_image(Context& context, const cl_mem_properties* list, cl_mem_flags flags,
                          const cl_image_format* format, const cl_image_desc* description, void* host_pointer) {
  MemProperties properties(context, list);
  check_mem_flags(flags);
  MemObject* source = description && description->buffer
                          ? &checked_in(context, description->buffer, CL_INVALID_IMAGE_DESCRIPTOR)
                          : nullptr;
  if (source && source->image() && is_planar(source->image()->format))
    return make_plane(*source, flags, format, *description);
  ImageLayout layout = checked_layout(context, format, description);
  if (source) {
    require(!host_pointer || (flags & host_pointer_flags), CL_INVALID_HOST_PTR, "a view takes no host pointer");
    return make_image_view(*source, flags, layout);
  }
  require(layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR,
          "this type of image needs a buffer");
  // Beignet took an NV12 image's pixels with no flag, and without CL_MEM_HOST_NO_ACCESS.
  if (is_planar(layout.format) && host_pointer && !(flags & CL_MEM_USE_HOST_PTR)) flags |= CL_MEM_COPY_HOST_PTR;
  MemObject::Origin origin = checked_origin(layout.type, flags, host_pointer);
  origin.properties = std::move(properties.words);
  require(host_pointer || properties.descriptor ||
              (description->image_row_pitch == 0 && description->image_slice_pitch == 0),
          CL_INVALID_IMAGE_DESCRIPTOR, "pitches must be 0 when there is no host pointer");

  const Place given = host_place(host_pointer, layout.row_pitch, layout.slice_pitch);
  const size_t row = layout.size[0] * layout.pixel_size;
  if (!origin.host_pointer && !properties.descriptor) {
    layout.row_pitch = round_up(row, context.most(&DeviceLimits::own_image_pitch_alignment));
    layout.slice_pitch = layout.row_pitch * layout.size[1];
  }
  if (is_planar(layout.format) && properties.descriptor && description->image_slice_pitch) {
    require(description->image_slice_pitch >= layout.slice_pitch && description->image_slice_pitch % 2 == 0,
            CL_INVALID_IMAGE_DESCRIPTOR, "the slice pitch of NV12 is where its chroma starts: even, and at least ",
            layout.slice_pitch);
    layout.slice_pitch = description->image_slice_pitch;
  }
  origin.chroma_offset = layout.slice_pitch;
  const size_t size = stored_size(layout);
  context.check_allocation(size, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (properties.descriptor)
    return import_mem_object(context, std::move(origin), *properties.descriptor, 0, size, layout,
                             CL_INVALID_IMAGE_SIZE);

  Ref<MemObject> image = make_mem_object(context, std::move(origin), size, layout, true);
  if (flags & CL_MEM_COPY_HOST_PTR) {
    copy_on_host({given, {image, 0, layout.row_pitch, layout.slice_pitch}, {row, stored_rows(layout), layout.size[2]}});
  }
  return image;
}

/// The calls of OpenCL 1.0 have no description, and so give another code for its faults.
Ref<MemObject> make_old_image(Context& context, cl_mem_flags flags, const cl_image_format* format,
                              const cl_image_desc& description, void* host_pointer) {
  try {
    require(description.image_type != CL_MEM_OBJECT_IMAGE3D || description.image_depth > 1, CL_INVALID_IMAGE_SIZE,
            "the depth must be above 1");
    return make_image(context, nullptr, flags, format, &description, host_pointer);
  } catch (const ClError& error) {
    fail(error.code() == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error.code(), error.what());
  }
}

}  // namespace

const ImageType* find_image_type(cl_mem_object_type type) {
  const ImageType* row = std::ranges::find(image_types, type, &ImageType::type);
  return row == std::end(image_types) ? nullptr : row;
}

bool supports_format(const Device& device, const cl_image_format& format) {
  return std::ranges::any_of(device.image_formats(), [&](const cl_image_format& known) {
    return known.image_channel_order == format.image_channel_order &&
           known.image_channel_data_type == format.image_channel_data_type;
  });
}

size_t image_extent(const ImageLayout& layout) {
  if (is_planar(layout.format)) return stored_size(layout) - layout.row_pitch + layout.size[0];
  const size_t to_last_row = saturating_add(saturating_multiply(layout.slice_pitch, layout.size[2] - 1),
                                            saturating_multiply(layout.row_pitch, layout.size[1] - 1));
  return saturating_add(to_last_row, layout.size[0] * layout.pixel_size);
}

ImageLayout checked_layout(const Context& context, const cl_image_format* format, const cl_image_desc* description) {
  constexpr cl_int code = CL_INVALID_IMAGE_DESCRIPTOR;
  require(format && pixel_size(*format) > 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "not a valid image format");
  const ImageType* type = description ? find_image_type(description->image_type) : nullptr;
  require(type, code, "the description names no type of image");
  require(description->num_mip_levels == 0 && description->num_samples == 0, code,
          "mipmaps and samples are not supported");

  ImageLayout layout{type->type, *format, {description->image_width, 1, 1}, pixel_size(*format)};
  if (type->has_height) layout.size[1] = description->image_height;
  if (type->has_slices()) layout.size[2] = type->has_depth ? description->image_depth : description->image_array_size;
  const Size3 most = largest_image(context, *type);
  for (int axis = 0; axis < 3; ++axis) {
    require(layout.size[axis] > 0, code, "the image has a size of 0");
    require(layout.size[axis] <= most[axis], CL_INVALID_IMAGE_SIZE, "a size of ", layout.size[axis],
            " is above the limit of ", most[axis]);
  }
  require(!is_planar(*format) ||
              (type->type == CL_MEM_OBJECT_IMAGE2D && layout.size[0] % 2 == 0 && layout.size[1] % 2 == 0),
          code, "an NV12 image is 2D, with an even width and height");
  require(!is_packed_yuv(*format) || (type->type == CL_MEM_OBJECT_IMAGE2D && layout.size[0] % 2 == 0), code,
          "a packed YUV image is 2D, with an even width");
  require(is_planar(*format) ||
              context.any_device([&](const ClDevice& device) { return supports_format(device.device(), *format); }),
          CL_IMAGE_FORMAT_NOT_SUPPORTED, "no device of the context has this image format");

  const size_t row = layout.size[0] * layout.pixel_size;
  layout.row_pitch = description->image_row_pitch ? description->image_row_pitch : row;
  require(
      layout.row_pitch >= row && layout.row_pitch % layout.pixel_size == 0 && layout.row_pitch <= largest_allocation,
      code, "a row pitch of ", layout.row_pitch, " does not suit rows of ", row, " bytes");
  const size_t slice = layout.row_pitch * layout.size[1];
  layout.slice_pitch = type->has_slices() && description->image_slice_pitch ? description->image_slice_pitch : slice;
  require(layout.slice_pitch >= slice && layout.slice_pitch % layout.row_pitch == 0, code, "a slice pitch of ",
          layout.slice_pitch, " does not suit slices of ", slice, " bytes");
  return layout;
}

Answer MemObject::query_image(cl_image_info name) const {
  const ImageLayout& layout = *image();
  const ImageType& type = *find_image_type(layout.type);
  switch (name) {
    case CL_IMAGE_FORMAT: return layout.format;
    case CL_IMAGE_ELEMENT_SIZE: return layout.pixel_size;
    case CL_IMAGE_ROW_PITCH: return layout.row_pitch;
    case CL_IMAGE_SLICE_PITCH: return type.has_slices() ? layout.slice_pitch : 0;
    case CL_IMAGE_WIDTH: return layout.size[0];
    case CL_IMAGE_HEIGHT: return type.has_height ? layout.size[1] : 0;
    case CL_IMAGE_DEPTH: return type.has_depth ? layout.size[2] : 0;
    case CL_IMAGE_ARRAY_SIZE: return type.has_layers ? layout.size[2] : 0;
    case CL_IMAGE_BUFFER: return cl_mem{origin_.source};
    case CL_IMAGE_VA_API_PLANE_INTEL: return va_plane().plane;
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return cl_uint{0};
    default: unknown_query(name);
  }
}

extern "C" {

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host_pointer, cl_int* code) {
  return returning(context, code,
                   [&] { return make_image(checked(context), nullptr, flags, format, description, host_pointer); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* host_pointer,
                                   cl_int* code) {
  return returning(context, code,
                   [&] { return make_image(checked(context), properties, flags, format, description, host_pointer); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host_pointer, cl_int* code) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
  return returning(context, code,
                   [&] { return make_old_image(checked(context), flags, format, description, host_pointer); });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host_pointer,
                       cl_int* code) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch, 0, 0, {}};
  return returning(context, code,
                   [&] { return make_old_image(checked(context), flags, format, description, host_pointer); });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void* out, size_t* size) {
  return guarded(image,
                 [&] { checked_image(checked(image).context(), image).query_image(name).deliver(room, out, size); });
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                  cl_image_format* out, cl_uint* count) {
  return guarded(handle, [&] {
    const Context& context = checked(handle);
    check_mem_flags(flags);
    require(find_image_type(type), CL_INVALID_VALUE, type, " is not a type of image");
    require(room > 0 || !out, CL_INVALID_VALUE, "there is no room for the formats");
    std::vector<cl_image_format> formats;
    const auto devices = context.devices();
    for (const cl_image_format& format : library_image_formats()) {
      if (format.image_channel_order == CL_DEPTH && type != CL_MEM_OBJECT_IMAGE2D &&
          type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        continue;
      if (is_packed_yuv(format) && type != CL_MEM_OBJECT_IMAGE2D) continue;
      const auto has_format = [&](const ClDevice* device) {
        const bool reads_and_writes = flags & CL_MEM_KERNEL_READ_AND_WRITE;
        const bool writes = flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE);
        return supports_format(device->device(), format) &&
               (!reads_and_writes || device->has("__opencl_c_read_write_images")) &&
               (!(writes || reads_and_writes) || device->device().writes_format(format, reads_and_writes));
      };
      if (std::ranges::any_of(devices, has_format)) formats.push_back(format);
    }
    if (type == CL_MEM_OBJECT_IMAGE2D && (flags & CL_MEM_NO_ACCESS_INTEL))
      formats.push_back({CL_NV12_INTEL, CL_UNORM_INT8});
    if (out) std::copy_n(formats.begin(), std::min<size_t>(room, formats.size()), out);
    if (count) *count = formats.size();
  });
}

}  // extern "C"
}  // namespace cruller::api
