#include "api/gl/gl_shape.h"

#include <bit>

namespace cruller::api {
namespace {

constexpr GlTarget gl_targets[] = {
    {GL_TEXTURE_1D, GL_TEXTURE_1D, CL_GL_OBJECT_TEXTURE1D, CL_MEM_OBJECT_IMAGE1D},
    {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_ARRAY},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER, CL_GL_OBJECT_TEXTURE_BUFFER, CL_MEM_OBJECT_IMAGE1D_BUFFER},
    {GL_TEXTURE_2D, GL_TEXTURE_2D, CL_GL_OBJECT_TEXTURE2D, CL_MEM_OBJECT_IMAGE2D},
    {GL_TEXTURE_RECTANGLE, GL_TEXTURE_RECTANGLE, CL_GL_OBJECT_TEXTURE2D, CL_MEM_OBJECT_IMAGE2D},
    {GL_TEXTURE_CUBE_MAP_POSITIVE_X, GL_TEXTURE_CUBE_MAP, CL_GL_OBJECT_TEXTURE2D, CL_MEM_OBJECT_IMAGE2D},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {GL_TEXTURE_3D, GL_TEXTURE_3D, CL_GL_OBJECT_TEXTURE3D, CL_MEM_OBJECT_IMAGE3D},
};
constexpr unsigned cube_faces = 6;

struct GlChannel {
  GLenum kind;
  GLint bits;
  cl_channel_type channel_type;
  GLenum type;
};

constexpr GlChannel gl_channels[] = {
    {GL_UNSIGNED_NORMALIZED, 8, CL_UNORM_INT8, GL_UNSIGNED_BYTE},
    {GL_UNSIGNED_NORMALIZED, 16, CL_UNORM_INT16, GL_UNSIGNED_SHORT},
    {GL_SIGNED_NORMALIZED, 8, CL_SNORM_INT8, GL_BYTE},
    {GL_SIGNED_NORMALIZED, 16, CL_SNORM_INT16, GL_SHORT},
    {GL_UNSIGNED_INT, 8, CL_UNSIGNED_INT8, GL_UNSIGNED_BYTE},
    {GL_UNSIGNED_INT, 16, CL_UNSIGNED_INT16, GL_UNSIGNED_SHORT},
    {GL_UNSIGNED_INT, 32, CL_UNSIGNED_INT32, GL_UNSIGNED_INT},
    {GL_INT, 8, CL_SIGNED_INT8, GL_BYTE},
    {GL_INT, 16, CL_SIGNED_INT16, GL_SHORT},
    {GL_INT, 32, CL_SIGNED_INT32, GL_INT},
    {GL_FLOAT, 16, CL_HALF_FLOAT, GL_HALF_FLOAT},
    {GL_FLOAT, 32, CL_FLOAT, GL_FLOAT},
};

struct GlOrder {
  cl_channel_order order;
  GLenum format;
  GLenum integer_format;
};
/// By the count of channels. Three get an alpha, as OpenCL has no such order.
constexpr GlOrder gl_orders[] = {{CL_R, GL_RED, GL_RED_INTEGER},
                                 {CL_RG, GL_RG, GL_RG_INTEGER},
                                 {CL_RGBA, GL_RGBA, GL_RGBA_INTEGER},
                                 {CL_RGBA, GL_RGBA, GL_RGBA_INTEGER}};

bool is_integer(GLenum kind) { return kind == GL_INT || kind == GL_UNSIGNED_INT; }

/// Goes by the bits of red, green, blue and alpha, since an internal format need not state them.
void choose_format(const Gl& gl, GlShape& shape, GLenum kind, const std::array<GLint, 4>& bits) {
  if (bits == std::array{5, 6, 5, 0}) {
    shape.order = CL_RGB, shape.channel_type = CL_UNORM_SHORT_565;
    shape.format = GL_RGB, shape.type = GL_UNSIGNED_SHORT_5_6_5;
    return;
  }
  const auto count = std::ranges::find(bits, 0) - bits.begin();
  const auto* channel =
      std::ranges::find_if(gl_channels, [&](const GlChannel& row) { return row.kind == kind && row.bits == bits[0]; });
  // GLES converts nothing, and a buffer's texels are as they are.
  require(channel != std::end(gl_channels) && std::ranges::count(bits, bits[0]) == count &&
              (count != 3 || (!gl.is_es && !shape.buffer)),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "OpenCL has no image format for GL's internal format ",
          shape.internal_format);
  const GlOrder& order = gl_orders[count - 1];
  const GLenum internal = shape.internal_format;
  const bool is_srgb = internal >= GL_SRGB && internal <= GL_SRGB8_ALPHA8;
  const bool is_es_bgra = gl.is_es && internal == GL_BGRA;
  shape.order = is_srgb ? CL_sRGBA : is_es_bgra ? CL_BGRA : order.order;
  shape.format = is_es_bgra ? GL_BGRA : is_integer(kind) ? order.integer_format : order.format;
  shape.channel_type = channel->channel_type;
  shape.type = channel->type;
}

size_t buffer_size(const Gl& gl, GLuint buffer) {
  require(gl.IsBuffer(buffer), CL_INVALID_GL_OBJECT, "the GL context has no buffer ", buffer);
  const GlBinding binding(gl.BindBuffer, GL_COPY_READ_BUFFER, buffer);
  GLint64 size = 0;
  gl.GetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
  require(size > 0, CL_INVALID_GL_OBJECT, "GL buffer ", buffer, " has no bytes");
  return size;
}

GlShape renderbuffer_shape(const Gl& gl, GLuint name) {
  require(gl.IsRenderbuffer(name), CL_INVALID_GL_OBJECT, "the GL context has no renderbuffer ", name);
  const GlBinding binding(gl.BindRenderbuffer, GL_RENDERBUFFER, name);
  const auto ask = [&](GLenum what) {
    GLint value = 0;
    return gl.GetRenderbufferParameteriv(GL_RENDERBUFFER, what, &value), value;
  };
  GlShape shape{.size = {size_t(ask(GL_RENDERBUFFER_WIDTH)), size_t(ask(GL_RENDERBUFFER_HEIGHT)), 1},
                .internal_format = GLenum(ask(GL_RENDERBUFFER_INTERNAL_FORMAT))};
  require(volume(shape.size) > 0, CL_INVALID_GL_OBJECT, "GL renderbuffer ", name, " has no pixels");
  require(ask(GL_RENDERBUFFER_SAMPLES) == 0, CL_INVALID_OPERATION, "GL renderbuffer ", name, " is multisampled");
  const GlTemporary framebuffer = temporary_framebuffer(gl, GL_READ_FRAMEBUFFER);
  gl.FramebufferRenderbuffer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
  GLint kind = 0;
  gl.GetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                         GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, &kind);
  choose_format(gl, shape, kind,
                {ask(GL_RENDERBUFFER_RED_SIZE), ask(GL_RENDERBUFFER_GREEN_SIZE), ask(GL_RENDERBUFFER_BLUE_SIZE),
                 ask(GL_RENDERBUFFER_ALPHA_SIZE)});
  return shape;
}

/// One level of the bound texture.
struct GlLevel {
  const Gl& gl;
  GLenum target;
  GLint level;

  GLint ask(GLenum what) const {
    GLint value = 0;
    return gl.GetTexLevelParameteriv(target, level, what, &value), value;
  }
  Size3 size() const {
    return {size_t(ask(GL_TEXTURE_WIDTH)), size_t(ask(GL_TEXTURE_HEIGHT)), size_t(ask(GL_TEXTURE_DEPTH))};
  }
};

/// OpenGL 4.6, section 8.17, "Texture Completeness".
void check_complete(const Gl& gl, const GlName& texture, GLenum binding) {
  const auto ask = [&](GLenum what) {
    GLint value = 0;
    return gl.GetTexParameteriv(binding, what, &value), value;
  };
  const GlLevel base{gl, texture.target, ask(GL_TEXTURE_BASE_LEVEL)};
  const Size3 size = base.size();
  require(volume(size) > 0, CL_INVALID_GL_OBJECT, "GL texture ", texture.name, " has no pixels in its base level");
  const int axes = binding == GL_TEXTURE_3D ? 3 : binding == GL_TEXTURE_1D_ARRAY ? 1 : 2;
  GLint levels = binding == GL_TEXTURE_RECTANGLE ? 1 : std::bit_width(*std::max_element(&size[0], &size[0] + axes));
  if (const GLint fixed = ask(GL_TEXTURE_IMMUTABLE_LEVELS); fixed > 0) levels = std::min(levels, fixed - base.level);
  const GLint last = std::min(base.level + levels - 1, ask(GL_TEXTURE_MAX_LEVEL));
  require(texture.level >= (gl.is_es ? 0 : base.level) && texture.level <= last, CL_INVALID_MIP_LEVEL, "GL texture ",
          texture.name, " has levels ", base.level, " to ", last, ", not ", texture.level);

  const GLint filter = ask(GL_TEXTURE_MIN_FILTER);
  const bool is_cube = binding == GL_TEXTURE_CUBE_MAP;
  for (GLint level = base.level; level <= (filter == GL_NEAREST || filter == GL_LINEAR ? base.level : last); ++level) {
    Size3 expected = size;
    for (int axis = 0; axis < axes; ++axis) expected[axis] = std::max<size_t>(size[axis] >> (level - base.level), 1);
    for (unsigned face = 0; face < (is_cube ? cube_faces : 1); ++face) {
      const GlLevel other{gl, is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : binding, level};
      require(other.size() == expected && other.ask(GL_TEXTURE_INTERNAL_FORMAT) == base.ask(GL_TEXTURE_INTERNAL_FORMAT),
              CL_INVALID_GL_OBJECT, "GL texture ", texture.name, " is incomplete at level ", level,
              level > base.level ? "; with no mipmaps, its GL_TEXTURE_MIN_FILTER must be GL_NEAREST or GL_LINEAR" : "");
    }
  }
  require(!is_integer(base.ask(GL_TEXTURE_RED_TYPE)) || (ask(GL_TEXTURE_MAG_FILTER) == GL_NEAREST &&
                                                         (filter == GL_NEAREST || filter == GL_NEAREST_MIPMAP_NEAREST)),
          CL_INVALID_GL_OBJECT, "GL texture ", texture.name, " is incomplete: integers need the filter GL_NEAREST");
}

GlShape texture_shape(const Gl& gl, const GlName& texture, bool must_be_complete) {
  const GLenum target = checked_gl_target(texture.target).binding;
  require(gl.IsTexture(texture.name), CL_INVALID_GL_OBJECT, "the GL context has no texture ", texture.name);
  const GlBinding binding(gl.BindTexture, target, texture.name);
  require(!gl.failed(), CL_INVALID_GL_OBJECT, "GL texture ", texture.name, " has another target");
  const bool in_buffer = target == GL_TEXTURE_BUFFER;
  require(!in_buffer || texture.level == 0, CL_INVALID_MIP_LEVEL, "a buffer texture has only level 0");
  if (must_be_complete && !in_buffer) check_complete(gl, texture, target);

  const GlLevel level{gl, texture.target, texture.level};
  GlShape shape{.size = level.size(), .internal_format = GLenum(level.ask(GL_TEXTURE_INTERNAL_FORMAT))};
  if (in_buffer) {
    shape.buffer = level.ask(GL_TEXTURE_BUFFER_DATA_STORE_BINDING);
    shape.offset = level.ask(GL_TEXTURE_BUFFER_OFFSET);
    buffer_size(gl, shape.buffer);
  }
  require(volume(shape.size) > 0, CL_INVALID_GL_OBJECT, "GL texture ", texture.name, " has no level ", texture.level);
  require(!level.ask(GL_TEXTURE_COMPRESSED), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the GL texture is compressed");
  choose_format(gl, shape, level.ask(GL_TEXTURE_RED_TYPE),
                {level.ask(GL_TEXTURE_RED_SIZE), level.ask(GL_TEXTURE_GREEN_SIZE), level.ask(GL_TEXTURE_BLUE_SIZE),
                 level.ask(GL_TEXTURE_ALPHA_SIZE)});
  return shape;
}

}  // namespace

const GlTarget& checked_gl_target(GLenum target) {
  if (target - GL_TEXTURE_CUBE_MAP_POSITIVE_X < cube_faces) target = GL_TEXTURE_CUBE_MAP_POSITIVE_X;
  const GlTarget* row = std::ranges::find(gl_targets, target, &GlTarget::target);
  require(row != std::end(gl_targets), CL_INVALID_VALUE, "textures with target ", target, " cannot be shared");
  return *row;
}

GlShape ask_shape(const Gl& gl, const GlName& object, bool must_be_complete) {
  if (object.type == CL_GL_OBJECT_BUFFER) return {.buffer = object.name, .byte_count = buffer_size(gl, object.name)};
  GlShape shape = object.type == CL_GL_OBJECT_RENDERBUFFER ? renderbuffer_shape(gl, object.name)
                                                           : texture_shape(gl, object, must_be_complete);
  shape.byte_count = volume(shape.size) * pixel_size({shape.order, shape.channel_type});
  gl.failed();  // An older GL lacks some of the questions, whose answers are then rightly 0.
  return shape;
}

}  // namespace cruller::api
