// What GL says of an object. These run on a GlThread.
#pragma once

#include "api/gl/gl_thread.h"
#include "runtime/image_format.h"

namespace cruller::api {

/// An object as the host names it.
struct GlName {
  cl_gl_object_type type = CL_GL_OBJECT_BUFFER;
  GLuint name = 0;
  GLenum target = 0;  ///< Of a texture, or the face of a cube.
  GLint level = 0;
};

struct GlTarget {
  GLenum target;
  GLenum binding;
  cl_gl_object_type type;
  cl_mem_object_type image_type;
};
/// Throws CL_INVALID_VALUE unless a texture with this target can be shared.
const GlTarget& checked_gl_target(GLenum target);

struct GlShape {
  Size3 size{1, 1, 1};  ///< As GL counts: the layers of a 1D array are rows.
  cl_channel_order order = 0;
  cl_channel_type channel_type = 0;
  GLenum internal_format = 0;
  GLenum format = 0;  ///< With `type`, how GL is asked for pixels that lie as OpenCL's do.
  GLenum type = 0;
  GLuint buffer = 0;  ///< That holds the bytes, of a buffer or a buffer texture.
  size_t offset = 0;
  size_t byte_count = 0;

  bool operator==(const GlShape&) const = default;
};

/// Throws the specification's error if the object cannot be shared. Only a new share must be complete.
GlShape ask_shape(const Gl& gl, const GlName& object, bool must_be_complete);

/// Binds an object for as long as it lives. A binding that stayed would keep alive what the host deletes.
class GlBinding {
 public:
  GlBinding(PFNGLBINDTEXTUREPROC bind, GLenum target, GLuint name) : bind_(bind), target_(target) {
    bind(target, name);
  }
  GlBinding(const GlBinding&) = delete;
  ~GlBinding() { bind_(target_, 0); }

 private:
  PFNGLBINDTEXTUREPROC bind_;
  GLenum target_;
};

/// An object for one job.
class GlTemporary {
 public:
  GlTemporary(PFNGLGENTEXTURESPROC generate, PFNGLDELETETEXTURESPROC destroy, PFNGLBINDTEXTUREPROC bind, GLenum target)
      : destroy_(destroy) {
    generate(1, &name_);
    bind(target, name_);
  }
  GlTemporary(const GlTemporary&) = delete;
  ~GlTemporary() { destroy_(1, &name_); }
  GLuint name() const { return name_; }

 private:
  PFNGLDELETETEXTURESPROC destroy_;
  GLuint name_ = 0;
};

inline GlTemporary temporary_framebuffer(const Gl& gl, GLenum target) {
  return {gl.GenFramebuffers, gl.DeleteFramebuffers, gl.BindFramebuffer, target};
}

}  // namespace cruller::api
