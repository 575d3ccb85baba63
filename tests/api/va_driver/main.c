/* A VA driver for the tests, whose NV12 surfaces are memfds. A surface of an odd number is said to be in Y tiles.
 * Pictures of up to 256x64 can be put in and got out, which is enough for ffmpeg's hwupload and hwdownload. */
#define _GNU_SOURCE
#include <drm_fourcc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <va/va_backend.h>
#include <va/va_drmcommon.h>

enum { most_surfaces = 64, pitch = 256, plane_size = pitch * 64 };
static struct {
  int file;
  unsigned width, height;
} surfaces[most_surfaces];
static unsigned surface_count;

static VAStatus succeed(void) { return VA_STATUS_SUCCESS; }

static VAStatus create_surfaces(VADriverContextP context, int width, int height, int format, int count,
                                VASurfaceID* ids) {
  (void)context, (void)format;
  if (surface_count + count > most_surfaces) return VA_STATUS_ERROR_ALLOCATION_FAILED;
  for (int i = 0; i < count; ++i) {
    ids[i] = surface_count++;
    surfaces[ids[i]].file = memfd_create("surface", MFD_CLOEXEC);
    surfaces[ids[i]].width = width;
    surfaces[ids[i]].height = height;
    if (ftruncate(surfaces[ids[i]].file, 2 * plane_size) != 0) return VA_STATUS_ERROR_ALLOCATION_FAILED;
  }
  return VA_STATUS_SUCCESS;
}

static VAStatus create_surfaces_with(VADriverContextP context, unsigned format, unsigned width, unsigned height,
                                     VASurfaceID* ids, unsigned count, VASurfaceAttrib* attributes,
                                     unsigned attribute_count) {
  (void)attributes, (void)attribute_count;
  return create_surfaces(context, (int)width, (int)height, (int)format, (int)count, ids);
}

static VAStatus export_surface(VADriverContextP context, VASurfaceID id, uint32_t type, uint32_t flags, void* out) {
  (void)context, (void)type, (void)flags;
  if (id >= surface_count) return VA_STATUS_ERROR_INVALID_SURFACE;
  *(VADRMPRIMESurfaceDescriptor*)out = (VADRMPRIMESurfaceDescriptor){
      .fourcc = VA_FOURCC_NV12,
      .width = surfaces[id].width,
      .height = surfaces[id].height,
      .num_objects = 1,
      .objects = {{dup(surfaces[id].file), 2 * plane_size, id % 2 ? I915_FORMAT_MOD_Y_TILED : DRM_FORMAT_MOD_LINEAR}},
      .num_layers = 2,
      .layers = {{DRM_FORMAT_R8, 1, {0}, {0}, {pitch}}, {DRM_FORMAT_GR88, 1, {0}, {plane_size}, {pitch}}}};
  return VA_STATUS_SUCCESS;
}

static VAStatus refuse(void) { return VA_STATUS_ERROR_OPERATION_FAILED; }

static VAStatus query_formats(VADriverContextP context, VAImageFormat* formats, int* count) {
  (void)context;
  formats[0] = (VAImageFormat){.fourcc = VA_FOURCC_NV12, .byte_order = VA_LSB_FIRST, .bits_per_pixel = 12};
  *count = 1;
  return VA_STATUS_SUCCESS;
}

/* An image's number is also that of its buffer. */
static unsigned char* images[most_surfaces];

static VAStatus create_image(VADriverContextP context, VAImageFormat* format, int width, int height, VAImage* image) {
  (void)context;
  VAImageID id = 0;
  while (id < most_surfaces && images[id]) ++id;
  if (id == most_surfaces || width > pitch || height > plane_size / pitch) return VA_STATUS_ERROR_ALLOCATION_FAILED;
  images[id] = calloc(2, plane_size);
  *image = (VAImage){.image_id = id,
                     .format = *format,
                     .buf = id,
                     .width = width,
                     .height = height,
                     .data_size = 2 * plane_size,
                     .num_planes = 2,
                     .pitches = {pitch, pitch},
                     .offsets = {0, plane_size}};
  return VA_STATUS_SUCCESS;
}

static VAStatus destroy_image(VADriverContextP context, VAImageID id) {
  (void)context;
  free(images[id]);
  images[id] = NULL;
  return VA_STATUS_SUCCESS;
}

static VAStatus map_buffer(VADriverContextP context, VABufferID id, void** bytes) {
  (void)context;
  *bytes = images[id];
  return VA_STATUS_SUCCESS;
}

/* A Y tile is 128 bytes by 32 rows, in columns of 16 bytes. */
static VAStatus move_picture(VASurfaceID id, unsigned char* image, int is_put) {
  for (off_t at = 0; at < (off_t)2 * plane_size; at += 16) {
    const off_t x = at % pitch, y = at / pitch;
    const off_t place = id % 2 ? y / 32 * 32 * pitch + x / 16 * 512 + y % 32 * 16 : at;
    const int file = surfaces[id].file;
    if ((is_put ? pwrite(file, image + at, 16, place) : pread(file, image + at, 16, place)) != 16) return refuse();
  }
  return VA_STATUS_SUCCESS;
}

static VAStatus put_image(VADriverContextP context, VASurfaceID surface, VAImageID image, int x, int y, unsigned width,
                          unsigned height, int to_x, int to_y, unsigned to_width, unsigned to_height) {
  (void)context;
  if (x || y || to_x || to_y || width != to_width || height != to_height) return refuse();
  return move_picture(surface, images[image], 1);
}

static VAStatus get_image(VADriverContextP context, VASurfaceID surface, int x, int y, unsigned width, unsigned height,
                          VAImageID image) {
  (void)context, (void)width, (void)height;
  return x || y ? refuse() : move_picture(surface, images[image], 0);
}

static VAStatus derive_image(VADriverContextP context, VASurfaceID surface, VAImage* image) {
  (void)context, (void)surface, (void)image;
  return refuse();
}

VAStatus __vaDriverInit_1_0(VADriverContextP context) {
  /* libva insists on a long list of entries that nothing here needs. */
  VAStatus (*const nothing)(void) = succeed;
  for (size_t at = 0; at < offsetof(struct VADriverVTable, vaBufferInfo); at += sizeof nothing) {
    memcpy((char*)context->vtable + at, &nothing, sizeof nothing);
  }
  context->vtable->vaCreateSurfaces = create_surfaces;
  context->vtable->vaCreateSurfaces2 = create_surfaces_with;
  context->vtable->vaExportSurfaceHandle = export_surface;
  context->vtable->vaQueryImageFormats = query_formats;
  context->vtable->vaCreateImage = create_image;
  context->vtable->vaDestroyImage = destroy_image;
  context->vtable->vaDeriveImage = derive_image;
  context->vtable->vaMapBuffer = map_buffer;
  context->vtable->vaPutImage = put_image;
  context->vtable->vaGetImage = get_image;
  context->max_profiles = context->max_entrypoints = context->max_attributes = 1;
  context->max_image_formats = context->max_subpic_formats = 1;
  context->str_vendor = "Cruller's tests";
  return VA_STATUS_SUCCESS;
}
