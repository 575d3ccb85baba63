#include "api/gl/gl_object.h"

#include <drm_fourcc.h>

#include "api/external_memory.h"
#include "api/gl/gl_copies.h"
#include "api/image.h"
#include "common/files.h"
#include "common/settings.h"
#include "common/text.h"
#include "runtime/system.h"
#include "runtime/tiles.h"
#include "runtime/trace.h"

namespace cruller::api {
namespace {

/// Formats with unused bits are left to the copy, which gives them an alpha of 1.
constexpr std::pair<uint32_t, cl_image_format> exported_formats[] = {
    {DRM_FORMAT_ABGR8888, {CL_RGBA, CL_UNORM_INT8}},
    {DRM_FORMAT_ARGB8888, {CL_BGRA, CL_UNORM_INT8}},
    {DRM_FORMAT_R8, {CL_R, CL_UNORM_INT8}},
    {DRM_FORMAT_GR88, {CL_RG, CL_UNORM_INT8}},
    {DRM_FORMAT_R16, {CL_R, CL_UNORM_INT16}},
    {DRM_FORMAT_GR1616, {CL_RG, CL_UNORM_INT16}},
    {DRM_FORMAT_ABGR16161616F, {CL_RGBA, CL_HALF_FLOAT}},
    {DRM_FORMAT_RGB565, {CL_RGB, CL_UNORM_SHORT_565}},
};

struct GlExport {
  Descriptor file;
  int fourcc = 0;
  EGLuint64KHR modifier = DRM_FORMAT_MOD_INVALID;
  EGLint pitch = 0;
  EGLint offset = 0;
};

bool has_egl_extension(void* display, std::string_view name) {
  const Egl* egl = Egl::of_display(display);
  return egl && std::ranges::count(split(egl->eglQueryString(display, EGL_EXTENSIONS), ' '), name) > 0;
}

/// EGL_MESA_image_dma_buf_export. Throws Error, with the reason why there is no dma-buf.
GlExport export_from_gl(const Gl& gl, const GlNames& names, const GlName& object, EGLImage image) {
  if (!names.is_egl) throw Error("GLX exports no dma-bufs");
  if (!has_egl_extension(names.display, "EGL_MESA_image_dma_buf_export")) throw Error("this EGL exports no dma-bufs");
  const bool is_renderbuffer = object.type == CL_GL_OBJECT_RENDERBUFFER;
  if (!is_renderbuffer && (object.target != GL_TEXTURE_2D || object.level != 0))
    throw Error("only a renderbuffer, or level 0 of a 2D texture, is exported");

  const Egl& egl = *Egl::of_display(names.display);
  const EGLAttrib keep_pixels[] = {EGL_IMAGE_PRESERVED, EGL_TRUE, EGL_NONE};
  EGLImage own = image ? nullptr
                       : egl.eglCreateImage(names.display, gl.context.handle(),
                                            is_renderbuffer ? EGL_GL_RENDERBUFFER : EGL_GL_TEXTURE_2D,
                                            reinterpret_cast<EGLClientBuffer>(uintptr_t{object.name}), keep_pixels);
  const PFNEGLEXPORTDMABUFIMAGEQUERYMESAPROC describe = gl.find("eglExportDMABUFImageQueryMESA");
  const PFNEGLEXPORTDMABUFIMAGEMESAPROC hand_out = gl.find("eglExportDMABUFImageMESA");
  if (own) image = own;
  GlExport exported;
  int planes = 0;
  int file = -1;
  if (image && describe(names.display, image, &exported.fourcc, &planes, nullptr) && planes == 1 &&
      describe(names.display, image, nullptr, nullptr, &exported.modifier)) {
    hand_out(names.display, image, &file, &exported.pitch, &exported.offset);
  }
  if (own) egl.eglDestroyImage(names.display, own);
  exported.file = Descriptor(file);
  // Mesa's software renderers name no modifier, and have only one layout.
  const std::string_view renderer = reinterpret_cast<const char*>(gl.GetString(GL_RENDERER));
  if (exported.modifier == DRM_FORMAT_MOD_INVALID && (renderer.starts_with("llvmpipe") || renderer == "softpipe"))
    exported.modifier = DRM_FORMAT_MOD_LINEAR;
  if (!exported.file) throw Error("the GL driver does not export it as one plane");
  return exported;
}

/// Throws Error, with the reason, if the context's devices cannot use the dma-buf in place.
Ref<MemObject> import_from_gl(Context& context, const MemObject::Origin& origin, ImageLayout layout,
                              const GlExport& exported) {
  const auto* format =
      std::ranges::find(exported_formats, exported.fourcc, &std::pair<uint32_t, cl_image_format>::first);
  if (format == std::end(exported_formats) ||
      format->second.image_channel_data_type != layout.format.image_channel_data_type ||
      pixel_size(format->second) != layout.pixel_size || layout.format.image_channel_order == CL_sRGBA)
    throw Error("OpenCL lacks the format of its dma-buf");
  const bool all_gpus = !context.any_device([](const ClDevice& device) { return !device.limits().reads_y_tiles; });
  const int file = exported.file.get();
  if (!is_writable_file(file) && !(origin.flags & CL_MEM_READ_ONLY) && !all_gpus)
    throw Error("its dma-buf is read-only");
  layout.format = format->second;
  layout.row_pitch = exported.pitch;
  layout.slice_pitch = layout.row_pitch * layout.size[1];
  if (exported.modifier == DRM_FORMAT_MOD_LINEAR)
    return import_mem_object(context, origin, file, exported.offset, image_extent(layout), layout,
                             CL_INVALID_GL_OBJECT);
  if (exported.modifier != I915_FORMAT_MOD_Y_TILED || !all_gpus || exported.offset % page_size != 0)
    throw Error("a device cannot read its dma-buf's layout, whose modifier is ", exported.modifier);
  const Storage::Traits traits{.image = layout,
                               .descriptor = duplicate_descriptor(file),
                               .descriptor_offset = size_t(exported.offset),
                               .y_tiled = true};
  return make_ref<MemObject>(context, origin, allocate_host_memory(layout.slice_pitch, context.placement()),
                             layout.slice_pitch, traits);
}

ImageLayout layout_of(const Context& context, cl_mem_object_type type, const GlShape& shape) {
  const auto [width, height, depth] = shape.size;
  const cl_image_format format{shape.order, shape.channel_type};
  const cl_image_desc description{type, width, height, depth, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth,
                                  0,    0,     0,      0,     {}};
  return checked_layout(context, &format, &description);
}

}  // namespace

Ref<MemObject> GlObject::share(Context& context, cl_mem_flags flags, std::shared_ptr<GlThread> thread, GlName name,
                               EGLImage egl_image) {
  const auto object = std::make_shared<GlObject>(std::move(thread), name);
  const cl_mem_object_type type = name.type == CL_GL_OBJECT_BUFFER         ? CL_MEM_OBJECT_BUFFER
                                  : name.type == CL_GL_OBJECT_RENDERBUFFER ? CL_MEM_OBJECT_IMAGE2D
                                                                           : checked_gl_target(name.target).image_type;
  const MemObject::Origin origin{.type = type, .flags = flags ? flags : CL_MEM_READ_WRITE, .gl_object = object};
  std::optional<ImageLayout> layout;
  Ref<MemObject> memory;
  std::string why_not = "GL exports no buffers";
  object->thread().run([&](const Gl& gl) {
    if (egl_image) object->make_texture_of(gl, egl_image);
    object->shape_ = ask_shape(gl, object->name_, !egl_image);
    if (type == CL_MEM_OBJECT_BUFFER) return;
    layout = layout_of(context, type, object->shape_);
    try {
      memory = import_from_gl(context, origin, *layout,
                              export_from_gl(gl, object->thread().names(), object->name_, egl_image));
    } catch (const Error& error) {
      why_not = error.what();
    }
    require(memory || can_copy_from_gl(gl, object->name_, object->shape_), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "GLES cannot read pixels of internal format ", object->shape_.internal_format);
  });
  const std::string subject = egl_image ? "an EGL image" : concat("GL object ", name.name);
  log_line("api", memory ? subject + " is shared, with no copies"
                         : concat(subject, " is copied on acquire and release: ", why_not));
  if (!memory) {
    context.check_allocation(object->shape_.byte_count, CL_OUT_OF_RESOURCES);
    memory = make_mem_object(context, origin, object->shape_.byte_count, layout, false);
    memory->storage().original = object.get();
  }
  object->memory_ = memory.get();
  return memory;
}

GlObject::~GlObject() {
  if (owns_texture_) thread_->run([this](const Gl& gl) { gl.DeleteTextures(1, &name_.name); });
}

void GlObject::make_texture_of(const Gl& gl, EGLImage image) {
  // Mesa's GL follows a stale handle. This call, which is asked for nothing, checks it.
  const PFNEGLEXPORTDRMIMAGEMESAPROC is_image = gl.find("eglExportDRMImageMESA");
  void* display = thread_->names().display;
  require(!has_egl_extension(display, "EGL_MESA_drm_image") || is_image(display, image, nullptr, nullptr, nullptr),
          CL_INVALID_EGL_OBJECT_KHR, "not an EGL image of that display");
  gl.GenTextures(1, &name_.name);
  owns_texture_ = true;
  const GlBinding binding(gl.BindTexture, GL_TEXTURE_2D, name_.name);
  void (*const take_image)(GLenum, EGLImage) = gl.find("glEGLImageTargetTexture2DOES");
  take_image(GL_TEXTURE_2D, image);
  const GLenum error = gl.GetError();
  require(error != GL_INVALID_VALUE, CL_INVALID_EGL_OBJECT_KHR, "not an EGL image of that display");
  require(error == GL_NO_ERROR, CL_IMAGE_FORMAT_NOT_SUPPORTED, "GL cannot make a 2D texture of the EGL image");
}

void GlObject::check_unchanged() const {
  if (!owns_texture_) thread_->run([this](const Gl& gl) { check_unchanged(gl); });
}

void GlObject::check_unchanged(const Gl& gl) const {
  require(ask_shape(gl, name_, false) == shape_, CL_INVALID_GL_OBJECT, "GL object ", name_.name,
          " has changed its size or format");
}

void GlObject::acquire(Device& device) {
  if (memory_->storage().original) {
    const std::lock_guard lock(mutex_);
    is_stale_ |= !is_written_;
  } else if (memory_->storage().traits().y_tiled) {
    memory_->storage().on_device(device, memory_->range(), Use::overwrite);
  } else {
    acquire_imported(*memory_);
  }
}

void GlObject::release(Device& device) {
  if (memory_->storage().traits().y_tiled) {
    memory_->storage().on_device(device, memory_->range(), Use::read);
    return;
  }
  if (!memory_->storage().original) return release_imported(*memory_);
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_written_, false)) return;
  const uint64_t start = now_ns();
  const std::byte* bytes = memory_->on_host(Use::read);
  thread_->run([&](const Gl& gl) {
    check_unchanged(gl);
    copy_to_gl(gl, name_, shape_, bytes);
  });
  if (tracing()) trace_span("copy", "copy to GL", start, concat(shape_.byte_count, " bytes"));
}

void GlObject::prepare(Use use) {
  const std::lock_guard lock(mutex_);
  if (is_stale_ && use != Use::overwrite) {
    const uint64_t start = now_ns();
    std::byte* bytes = memory_->on_host(Use::overwrite);
    thread_->run([&](const Gl& gl) {
      check_unchanged(gl);
      copy_from_gl(gl, name_, shape_, bytes);
    });
    if (tracing()) trace_span("copy", "copy from GL", start, concat(shape_.byte_count, " bytes"));
  }
  is_stale_ = false;
  is_written_ |= use != Use::read;
}

}  // namespace cruller::api
