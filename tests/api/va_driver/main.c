/* A VA driver for the tests, whose NV12 surfaces are memfds. A surface of an odd number is said to be in Y tiles. */
#define _GNU_SOURCE
#include <drm_fourcc.h>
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

VAStatus __vaDriverInit_1_0(VADriverContextP context) {
  /* libva insists on a long list of entries that nothing here needs. */
  VAStatus (*const nothing)(void) = succeed;
  for (size_t at = 0; at < offsetof(struct VADriverVTable, vaBufferInfo); at += sizeof nothing) {
    memcpy((char*)context->vtable + at, &nothing, sizeof nothing);
  }
  context->vtable->vaCreateSurfaces = create_surfaces;
  context->vtable->vaExportSurfaceHandle = export_surface;
  context->max_profiles = context->max_entrypoints = context->max_attributes = 1;
  context->max_image_formats = context->max_subpic_formats = 1;
  context->str_vendor = "Cruller's tests";
  return VA_STATUS_SUCCESS;
}
