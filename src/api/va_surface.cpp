#include "api/va_surface.h"

#include <dlfcn.h>
#include <drm_fourcc.h>
#include <linux/dma-buf.h>
#include <va/va_drmcommon.h>

#include <set>
#include <tuple>

#include "api/cl_queue.h"
#include "api/external_memory.h"
#include "api/image.h"
#include "common/files.h"
#include "runtime/system.h"
#include "runtime/tiles.h"

namespace cruller::api {
namespace {

struct Libva {
  void* library = dlopen("libva.so.2", RTLD_NOW);
  template <class Function>
  Function* find(const char* name) const {
    return library ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
  }

  decltype(::vaDisplayIsValid)* vaDisplayIsValid = find<decltype(::vaDisplayIsValid)>("vaDisplayIsValid");
  decltype(::vaErrorStr)* vaErrorStr = find<decltype(::vaErrorStr)>("vaErrorStr");
  decltype(::vaExportSurfaceHandle)* vaExportSurfaceHandle =
      find<decltype(::vaExportSurfaceHandle)>("vaExportSurfaceHandle");
  decltype(::vaSyncSurface)* vaSyncSurface = find<decltype(::vaSyncSurface)>("vaSyncSurface");
  decltype(::vaDeriveImage)* vaDeriveImage = find<decltype(::vaDeriveImage)>("vaDeriveImage");
  decltype(::vaDestroyImage)* vaDestroyImage = find<decltype(::vaDestroyImage)>("vaDestroyImage");
  std::mutex mutex;
  std::set<std::tuple<VADisplay, VASurfaceID, cl_uint>> planes;
};

Libva& libva() {
  static Libva& loaded = *new Libva;
  return loaded;
}

/// The planes that can be shared, by the format of their layer.
constexpr std::pair<uint32_t, cl_image_format> plane_formats[] = {
    {DRM_FORMAT_R8, {CL_R, CL_UNORM_INT8}},          {DRM_FORMAT_GR88, {CL_RG, CL_UNORM_INT8}},
    {DRM_FORMAT_RG88, {CL_RG, CL_UNORM_INT8}},       {DRM_FORMAT_R16, {CL_R, CL_UNORM_INT16}},
    {DRM_FORMAT_GR1616, {CL_RG, CL_UNORM_INT16}},    {DRM_FORMAT_ABGR8888, {CL_RGBA, CL_UNORM_INT8}},
    {DRM_FORMAT_ARGB8888, {CL_BGRA, CL_UNORM_INT8}}, {DRM_FORMAT_XBGR8888, {CL_RGBA, CL_UNORM_INT8}},
    {DRM_FORMAT_XRGB8888, {CL_BGRA, CL_UNORM_INT8}},
};
/// Those whose planes after the first are half as wide and half as high.
constexpr uint32_t halved_fourccs[] = {VA_FOURCC_NV12, VA_FOURCC_P010, VA_FOURCC_I420, VA_FOURCC_YV12};

Ref<MemObject> import_tiled_plane(Context& context, const MemObject::Origin& origin, int descriptor, size_t offset,
                                  const ImageLayout& layout) {
  const size_t end = offset + layout.row_pitch * round_up(layout.size[1], y_tile_height);
  require(offset % page_size == 0 && layout.row_pitch % y_tile_width == 0 && end <= size_of_file(descriptor),
          CL_INVALID_VA_API_MEDIA_SURFACE_INTEL, "the surface's plane is not made of whole tiles");
  HostMemory rows = allocate_host_memory(layout.slice_pitch, context.placement());
  const Storage::Traits traits{
      .image = layout, .descriptor = duplicate_descriptor(descriptor), .descriptor_offset = offset, .y_tiled = true};
  return make_ref<MemObject>(context, origin, std::move(rows), layout.slice_pitch, traits);
}

Ref<MemObject> import_linear_plane(Context& context, const MemObject::Origin& origin, int descriptor, size_t offset,
                                   const ImageLayout& layout) {
  const size_t size = image_extent(layout);
  const bool needs_i915 = !is_writable_file(descriptor) && offset + size <= size_of_file(descriptor);
  const SurfaceFile file = needs_i915 ? map_surface_file(descriptor) : SurfaceFile{};
  if (!file.writable)
    return import_mem_object(context, origin, descriptor, offset, size, layout, CL_INVALID_VA_API_MEDIA_SURFACE_INTEL);
  const Storage::Traits traits{
      .image = layout, .padded = true, .descriptor = duplicate_descriptor(descriptor), .descriptor_offset = offset};
  return make_ref<MemObject>(context, origin, HostMemory(file.pages, file.pages.get() + offset), size, traits);
}

VAStatus export_surface(VADisplay display, VASurfaceID surface, VADRMPRIMESurfaceDescriptor& exported) {
  const auto ask = [&] {
    return libva().vaExportSurfaceHandle(display, surface, VA_SURFACE_ATTRIB_MEM_TYPE_DRM_PRIME_2,
                                         VA_EXPORT_SURFACE_READ_WRITE | VA_EXPORT_SURFACE_SEPARATE_LAYERS, &exported);
  };
  const VAStatus status = ask();
  // The i965 driver gives a surface its memory only when something first uses it.
  VAImage image{};
  if (status != VA_STATUS_ERROR_INVALID_SURFACE || libva().vaDeriveImage(display, surface, &image) != VA_STATUS_SUCCESS)
    return status;
  libva().vaDestroyImage(display, image.image_id);
  return ask();
}

Ref<MemObject> import_plane(Context& context, cl_mem_flags flags, VASurfaceID* surface, cl_uint plane) {
  constexpr cl_int code = CL_INVALID_VA_API_MEDIA_SURFACE_INTEL;
  auto* display = reinterpret_cast<VADisplay>(context.properties().get(CL_CONTEXT_VA_API_DISPLAY_INTEL, 0));
  require(flags == CL_MEM_READ_ONLY || flags == CL_MEM_WRITE_ONLY || flags == CL_MEM_READ_WRITE || flags == 0,
          CL_INVALID_VALUE, "a surface takes only one flag, for kernels' access");
  require(display && surface, code, display ? "the surface is null" : "the context was made with no VA display");
  VADRMPRIMESurfaceDescriptor exported{};
  const VAStatus status = export_surface(display, *surface, exported);
  if (status != VA_STATUS_SUCCESS) fail(code, "cannot export surface ", *surface, ": ", libva().vaErrorStr(status));
  std::vector<Descriptor> files;
  for (const auto& object : std::span(exported.objects, exported.num_objects)) files.emplace_back(object.fd);

  require(plane < exported.num_layers, CL_INVALID_VALUE, "the surface has only ", exported.num_layers, " planes");
  const auto& layer = exported.layers[plane];
  const auto* format = std::ranges::find(plane_formats, layer.drm_format, &std::pair<uint32_t, cl_image_format>::first);
  require(format != std::end(plane_formats) && (plane == 0 || std::ranges::count(halved_fourccs, exported.fourcc) > 0),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the surface's format has no OpenCL image");
  const size_t scale = plane == 0 ? 1 : 2;
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D,
                                  divide_up(exported.width, scale),
                                  divide_up(exported.height, scale),
                                  0,
                                  0,
                                  layer.pitch[0],
                                  0,
                                  0,
                                  0,
                                  {}};
  const ImageLayout layout = checked_layout(context, &format->second, &description);

  const MemObject::Origin origin{.type = layout.type,
                                 .flags = flags ? flags : CL_MEM_READ_WRITE,
                                 .va_plane = std::make_shared<VaPlane>(display, surface, plane)};
  const int file = files.at(layer.object_index[0]).get();
  const uint64_t modifier = exported.objects[layer.object_index[0]].drm_format_modifier;
  if (modifier == I915_FORMAT_MOD_Y_TILED) return import_tiled_plane(context, origin, file, layer.offset[0], layout);
  require(modifier == DRM_FORMAT_MOD_LINEAR, code, "the surface is neither linear nor in Y tiles: its modifier is ",
          modifier);
  return import_linear_plane(context, origin, file, layer.offset[0], layout);
}

/// A GPU works on the tiles themselves. Any other device works on rows, which are copied from them and back.
void pass_tiles(MemObject& image, Device& device, bool acquiring) {
  if (device.limits().reads_y_tiles) {
    image.storage().on_device(device, image.range(), acquiring ? Use::overwrite : Use::read);
  } else if (acquiring || !(image.flags() & CL_MEM_READ_ONLY)) {
    const Storage::Traits& traits = image.storage().traits();
    SurfaceFile& file = image.origin().va_plane->file;
    if (!file.pages) file = map_surface_file(traits.descriptor);
    require(acquiring || file.writable, CL_INVALID_OPERATION,
            "the media driver exports the surface read-only, so only its GPU can write it; use CL_MEM_READ_ONLY");
    std::byte* rows = image.on_host(acquiring ? Use::overwrite : Use::read);
    sync_dma_buf(traits.descriptor, DMA_BUF_SYNC_START, !acquiring);
    copy_y_tiles(rows, *image.image(), file.pages.get() + traits.descriptor_offset, image.image()->row_pitch,
                 file.swizzled, !acquiring);
    sync_dma_buf(traits.descriptor, DMA_BUF_SYNC_END, !acquiring);
  }
}

void pass_surfaces(cl_command_queue handle, bool acquiring, cl_uint count, const cl_mem* memories, Sync sync) {
  ClQueue& queue = checked(handle);
  const auto& properties = queue.context().properties();
  require(properties.get(CL_CONTEXT_VA_API_DISPLAY_INTEL, 0) != 0, CL_INVALID_CONTEXT,
          "the context was made with no VA display");
  std::vector<Ref<MemObject>> images;
  for (cl_mem memory : checked_list(count, memories, "surfaces")) {
    const VaPlane* plane = images.emplace_back(&checked_in(queue.context(), memory))->origin().va_plane.get();
    require(plane, CL_INVALID_MEM_OBJECT, "the memory object was not made from a VA surface");
    require(!acquiring || !plane->acquired, CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL,
            "the surface has been acquired already");
    if (!acquiring) images.back()->check_acquired();
  }
  const bool host_orders = properties.get(CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE);
  const auto task = [images, acquiring, host_orders, &device = queue.device()] {
    for (const Ref<MemObject>& image : images) {
      const VaPlane& plane = *image->origin().va_plane;
      const VAStatus status =
          acquiring && !host_orders ? libva().vaSyncSurface(plane.display, plane.surface) : VA_STATUS_SUCCESS;
      if (status != VA_STATUS_SUCCESS)
        fail(CL_OUT_OF_RESOURCES, "cannot wait for a VA surface: ", libva().vaErrorStr(status));
      if (image->storage().traits().y_tiled) {
        pass_tiles(*image, device, acquiring);
      } else {
        acquiring ? acquire_imported(*image) : release_imported(*image);
      }
    }
  };
  sync.blocking = !acquiring && !host_orders;  // Later VA calls must see the results, and know nothing of this queue.
  queue.enqueue(
      acquiring ? CL_COMMAND_ACQUIRE_VA_API_MEDIA_SURFACES_INTEL : CL_COMMAND_RELEASE_VA_API_MEDIA_SURFACES_INTEL,
      HostTask(task), sync, {.after_all = !acquiring, .before_all = acquiring});
  for (const Ref<MemObject>& image : images) image->origin().va_plane->acquired = acquiring;
}

}  // namespace

bool is_va_display(void* display) { return libva().vaExportSurfaceHandle && libva().vaDisplayIsValid(display); }

VaPlane::VaPlane(VADisplay display, VASurfaceID* surface, cl_uint plane)
    : display(display), given(surface), surface(*surface), plane(plane) {
  const std::lock_guard lock(libva().mutex);
  require(libva().planes.emplace(display, *surface, plane).second, CL_INVALID_VA_API_MEDIA_SURFACE_INTEL,
          "this plane has an image already");
}

VaPlane::~VaPlane() {
  const std::lock_guard lock(libva().mutex);
  libva().planes.erase({display, surface, plane});
}

extern "C" {

cl_int clGetDeviceIDsFromVA_APIMediaAdapterINTEL(cl_platform_id platform, cl_va_api_device_source_intel source,
                                                 void* display, cl_va_api_device_set_intel set, cl_uint room,
                                                 cl_device_id* devices, cl_uint* count) {
  return guarded(nullptr, [&] {
    std::vector<ClDevice*> found = checked(platform).devices(CL_DEVICE_TYPE_ALL);
    require(source == CL_VA_API_DISPLAY_INTEL &&
                (set == CL_PREFERRED_DEVICES_FOR_VA_API_INTEL || set == CL_ALL_DEVICES_FOR_VA_API_INTEL),
            CL_INVALID_VALUE, "the type of adapter or the set of devices is not known");
    require(is_va_display(display), CL_DEVICE_NOT_FOUND, "not a VA display, or libva.so.2 is missing");
    // A GPU that reads tiles works on a surface where it lies.
    const auto gpu = std::ranges::find_if(found, [](const ClDevice* device) { return device->limits().reads_y_tiles; });
    if (set == CL_PREFERRED_DEVICES_FOR_VA_API_INTEL) found = {gpu == found.end() ? found.front() : *gpu};
    deliver_devices(found, room, devices, count);
  });
}

cl_mem clCreateFromVA_APIMediaSurfaceINTEL(cl_context context, cl_mem_flags flags, VASurfaceID* surface, cl_uint plane,
                                           cl_int* code) {
  return returning(context, code, [&] { return import_plane(checked(context), flags, surface, plane); });
}

cl_int clEnqueueAcquireVA_APIMediaSurfacesINTEL(cl_command_queue queue, cl_uint count, const cl_mem* images,
                                                cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] { pass_surfaces(queue, true, count, images, {wait_count, waits, event}); });
}

cl_int clEnqueueReleaseVA_APIMediaSurfacesINTEL(cl_command_queue queue, cl_uint count, const cl_mem* images,
                                                cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] { pass_surfaces(queue, false, count, images, {wait_count, waits, event}); });
}

}  // extern "C"
}  // namespace cruller::api
