#include "api/gl/gl_copies.h"

#include <cstring>

namespace cruller::api {
namespace {

GlTemporary staging_buffer(const Gl& gl, GLenum target) {
  return {gl.GenBuffers, gl.DeleteBuffers, gl.BindBuffer, target};
}

bool read_mapped(const Gl& gl, GLenum target, size_t offset, size_t size, std::byte* bytes) {
  const void* mapped = gl.MapBufferRange(target, GLintptr(offset), GLsizeiptr(size), GL_MAP_READ_BIT);
  if (!mapped) return !gl.failed();
  std::memcpy(bytes, mapped, size);
  return gl.UnmapBuffer(target);
}

// A buffer from glBufferStorage may refuse maps and glBufferSubData, but never a copy.
void read_gl_buffer(const Gl& gl, const GlShape& shape, std::byte* bytes) {
  const GlBinding binding(gl.BindBuffer, GL_COPY_READ_BUFFER, shape.buffer);
  if (read_mapped(gl, GL_COPY_READ_BUFFER, shape.offset, shape.byte_count, bytes)) return;
  const GlTemporary staging = staging_buffer(gl, GL_COPY_WRITE_BUFFER);
  const auto size = GLsizeiptr(shape.byte_count);
  gl.BufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STREAM_READ);
  gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, GLintptr(shape.offset), 0, size);
  require(read_mapped(gl, GL_COPY_WRITE_BUFFER, 0, size, bytes), CL_OUT_OF_RESOURCES, "cannot read a GL buffer");
}

void write_gl_buffer(const Gl& gl, const GlShape& shape, const std::byte* bytes) {
  const GlBinding binding(gl.BindBuffer, GL_COPY_WRITE_BUFFER, shape.buffer);
  const auto size = GLsizeiptr(shape.byte_count);
  gl.BufferSubData(GL_COPY_WRITE_BUFFER, GLintptr(shape.offset), size, bytes);
  if (!gl.failed()) return;
  const GlTemporary staging = staging_buffer(gl, GL_COPY_READ_BUFFER);
  gl.BufferData(GL_COPY_READ_BUFFER, size, bytes, GL_STREAM_DRAW);
  gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, GLintptr(shape.offset), size);
}

void read_through_framebuffer(const Gl& gl, const GlName& object, const GlShape& shape, std::byte* bytes) {
  const GlTemporary framebuffer = temporary_framebuffer(gl, GL_READ_FRAMEBUFFER);
  for (size_t slice = 0; slice < shape.size[2]; ++slice, bytes += shape.byte_count / shape.size[2]) {
    if (object.type == CL_GL_OBJECT_RENDERBUFFER) {
      gl.FramebufferRenderbuffer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, object.name);
    } else if (object.type == CL_GL_OBJECT_TEXTURE2D) {
      gl.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, object.target, object.name, object.level);
    } else {
      gl.FramebufferTextureLayer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, object.name, object.level, GLint(slice));
    }
    gl.ReadPixels(0, 0, GLsizei(shape.size[0]), GLsizei(shape.size[1]), shape.format, shape.type, bytes);
  }
}

void write_renderbuffer(const Gl& gl, GLuint name, const GlShape& shape, const std::byte* bytes) {
  const auto width = GLsizei(shape.size[0]), height = GLsizei(shape.size[1]);
  const GlTemporary texture(gl.GenTextures, gl.DeleteTextures, gl.BindTexture, GL_TEXTURE_2D);
  gl.TexImage2D(GL_TEXTURE_2D, 0, GLint(shape.internal_format), width, height, 0, shape.format, shape.type, bytes);
  const GlTemporary from = temporary_framebuffer(gl, GL_READ_FRAMEBUFFER);
  const GlTemporary to = temporary_framebuffer(gl, GL_DRAW_FRAMEBUFFER);
  gl.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name(), 0);
  gl.FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
  gl.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void write_texture(const Gl& gl, const GlName& texture, const GlShape& shape, const std::byte* bytes) {
  const GlBinding binding(gl.BindTexture, checked_gl_target(texture.target).binding, texture.name);
  const auto width = GLsizei(shape.size[0]), height = GLsizei(shape.size[1]), depth = GLsizei(shape.size[2]);
  if (texture.type == CL_GL_OBJECT_TEXTURE1D) {
    gl.TexSubImage1D(texture.target, texture.level, 0, width, shape.format, shape.type, bytes);
  } else if (texture.type == CL_GL_OBJECT_TEXTURE3D || texture.type == CL_GL_OBJECT_TEXTURE2D_ARRAY) {
    gl.TexSubImage3D(texture.target, texture.level, 0, 0, 0, width, height, depth, shape.format, shape.type, bytes);
  } else {
    gl.TexSubImage2D(texture.target, texture.level, 0, 0, width, height, shape.format, shape.type, bytes);
  }
}

}  // namespace

void copy_from_gl(const Gl& gl, const GlName& object, const GlShape& shape, std::byte* bytes) {
  if (shape.buffer) {
    read_gl_buffer(gl, shape, bytes);
  } else if (gl.is_es || object.type == CL_GL_OBJECT_RENDERBUFFER) {
    read_through_framebuffer(gl, object, shape, bytes);
  } else {
    const GlBinding binding(gl.BindTexture, checked_gl_target(object.target).binding, object.name);
    gl.GetTexImage(object.target, object.level, shape.format, shape.type, bytes);
  }
  require(!gl.failed(), CL_OUT_OF_RESOURCES, "GL cannot read object ", object.name);
}

void copy_to_gl(const Gl& gl, const GlName& object, const GlShape& shape, const std::byte* bytes) {
  if (shape.buffer) {
    write_gl_buffer(gl, shape, bytes);
  } else if (object.type == CL_GL_OBJECT_RENDERBUFFER) {
    write_renderbuffer(gl, object.name, shape, bytes);
  } else {
    write_texture(gl, object, shape, bytes);
  }
  gl.Finish();
  require(!gl.failed(), CL_OUT_OF_RESOURCES, "GL cannot write object ", object.name);
}

bool can_copy_from_gl(const Gl& gl, const GlName& object, const GlShape& shape) {
  if (!gl.is_es || shape.buffer) return true;
  GlShape corner = shape;
  corner.size = {1, 1, 1};
  std::byte pixel[16];
  corner.byte_count = sizeof pixel;
  read_through_framebuffer(gl, object, corner, pixel);
  return !gl.failed();
}

}  // namespace cruller::api
