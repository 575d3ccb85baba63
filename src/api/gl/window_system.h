// GL contexts of Cruller's own. EGL and GLX are loaded only when a host names a display.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <memory>

namespace cruller::api {

/// How a host names its GL context.
struct GlNames {
  bool is_egl = true;
  void* display = nullptr;
  void* context = nullptr;  ///< Null for a share group of one's own, which only EGL offers.
};

/// It is current on the thread that made it, until that thread destroys it.
class GlContext {
 public:
  /// Throws CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR.
  static std::unique_ptr<GlContext> make(const GlNames& share);
  virtual ~GlContext() = default;

  virtual void* handle() const = 0;
  virtual void* find(const char* function) const = 0;
  /// Whether the calling thread has a context of this window system.
  virtual bool caller_has_context() const = 0;
};

// clang-format off
#define CRULLER_EGL_FUNCTIONS(M) \
  M(eglBindAPI) M(eglCreateContext) M(eglCreateImage) M(eglClientWaitSync) \
  M(eglDestroyContext) M(eglDestroyImage) M(eglGetCurrentContext) M(eglGetProcAddress) \
  M(eglGetSyncAttrib) M(eglMakeCurrent) M(eglQueryContext) M(eglQueryString) \
  M(eglReleaseThread)
// clang-format on

struct Egl {
#define MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  CRULLER_EGL_FUNCTIONS(MEMBER)
#undef MEMBER

  /// Null if libEGL.so.1 is missing, or if that is no initialised display.
  static const Egl* of_display(void* display);
};

}  // namespace cruller::api
