#include "api/gl/window_system.h"

#include <GL/glcorearb.h>
#include <dlfcn.h>

#include <atomic>
#include <mutex>

#include "runtime/opencl.h"

namespace cruller::api {
namespace {

constexpr cl_int bad_share_group = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;

template <class Function>
bool find_in(void* library, const char* name, Function*& function) {
  function = library ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
  return function != nullptr;
}

class EglContext : public GlContext {
 public:
  EglContext(const Egl& egl, const GlNames& share) : egl_(egl), display_(share.display) {
    EGLint api = EGL_OPENGL_API;
    require(!share.context || egl.eglQueryContext(display_, share.context, EGL_CONTEXT_CLIENT_TYPE, &api),
            bad_share_group, "the GL context is not one of that EGL display");
    // Before 3.1, GLES cannot tell a texture's size. Mesa then lets desktop GL share with it.
    const EGLenum other = api == EGL_OPENGL_API ? EGL_OPENGL_ES_API : EGL_OPENGL_API;
    require(open(api, share.context) || open(other, share.context), bad_share_group,
            "sharing needs GL 3.2 or GLES 3.1, and contexts with no surface");
  }
  ~EglContext() override {
    egl_.eglReleaseThread();
    egl_.eglDestroyContext(display_, context_);
  }

  void* handle() const override { return context_; }
  void* find(const char* function) const override { return reinterpret_cast<void*>(egl_.eglGetProcAddress(function)); }
  bool caller_has_context() const override { return egl_.eglGetCurrentContext() != EGL_NO_CONTEXT; }

 private:
  bool open(EGLenum api, EGLContext share) {
    // Contexts of a share group must agree on what a reset of the GPU does to them.
    for (const bool robust : {false, true}) {
      const EGLint wishes[] = {EGL_CONTEXT_MAJOR_VERSION,
                               3,
                               EGL_CONTEXT_MINOR_VERSION,
                               api == EGL_OPENGL_API ? 2 : 1,
                               robust ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY : EGL_NONE,
                               EGL_LOSE_CONTEXT_ON_RESET,
                               EGL_NONE};
      context_ = egl_.eglBindAPI(api) ? egl_.eglCreateContext(display_, EGL_NO_CONFIG_KHR, share, wishes) : nullptr;
      if (!context_) continue;
      if (egl_.eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)) return true;
      egl_.eglDestroyContext(display_, context_);
    }
    return false;
  }

  const Egl& egl_;
  EGLDisplay display_;
  EGLContext context_ = nullptr;
};

/// Declared here, since Xlib's headers define macros such as None and Status.
struct Glx {
  using ErrorHandler = int (*)(void* display, void* error);
  static constexpr int screen = 0x800C, major_version = 0x2091, minor_version = 0x2092;
  static constexpr int reset_strategy = 0x8256, lose_context_on_reset = 0x8252;

  ErrorHandler (*XSetErrorHandler)(ErrorHandler) = nullptr;
  int (*XSync)(void* display, int discard) = nullptr;
  int (*XFree)(void*) = nullptr;
  void* (*glXGetProcAddressARB)(const char*) = nullptr;
  void* (*glXGetCurrentContext)() = nullptr;
  int (*glXQueryContext)(void* display, void* context, int attribute, int* value) = nullptr;
  void** (*glXChooseFBConfig)(void* display, int screen, const int* wishes, int* count) = nullptr;
  int (*glXMakeContextCurrent)(void* display, unsigned long draw, unsigned long read, void* context) = nullptr;
  void (*glXDestroyContext)(void* display, void* context) = nullptr;
  bool is_whole = false;

  Glx() {
    void* x11 = dlopen("libX11.so.6", RTLD_NOW);
    void* gl = dlopen("libGL.so.1", RTLD_NOW);
#define FIND(library, name) find_in(library, #name, name)
    is_whole = FIND(x11, XSetErrorHandler) && FIND(x11, XSync) && FIND(x11, XFree) && FIND(gl, glXGetProcAddressARB) &&
               FIND(gl, glXGetCurrentContext) && FIND(gl, glXQueryContext) && FIND(gl, glXChooseFBConfig) &&
               FIND(gl, glXMakeContextCurrent) && FIND(gl, glXDestroyContext);
#undef FIND
  }
};

/// Xlib's own handler ends the process at an error, such as a context that is none.
class XErrorTrap {
 public:
  XErrorTrap(const Glx& glx, void* display) : lock_(mutex), glx_(glx), display_(display) {
    glx.XSync(display, 0);
    before_ = glx.XSetErrorHandler([](void*, void*) { return 0; });
  }
  ~XErrorTrap() {
    glx_.XSync(display_, 0);
    glx_.XSetErrorHandler(before_);
  }

 private:
  static inline constinit std::mutex mutex;
  std::lock_guard<std::mutex> lock_;
  const Glx& glx_;
  void* display_;
  Glx::ErrorHandler before_;
};

class GlxContext : public GlContext {
 public:
  GlxContext(const Glx& glx, const GlNames& share) : glx_(glx), display_(share.display) {
    const XErrorTrap trap(glx, display_);
    int screen = -1;
    glx.glXQueryContext(display_, share.context, Glx::screen, &screen);
    require(screen >= 0, bad_share_group, "the GL context is not one of that X display");
    const int anything = 0;
    int count = 0;
    const std::unique_ptr<void*, int (*)(void*)> configs(glx.glXChooseFBConfig(display_, screen, &anything, &count),
                                                         glx.XFree);
    const auto create = reinterpret_cast<void* (*)(void*, void*, void*, int, const int*)>(
        glx.glXGetProcAddressARB("glXCreateContextAttribsARB"));
    for (const int strategy : {0, Glx::reset_strategy}) {
      const int wishes[] = {Glx::major_version, 3, Glx::minor_version, 2, strategy, Glx::lose_context_on_reset, 0};
      if (!context_ && create && count > 0) context_ = create(display_, *configs, share.context, 1, wishes);
    }
    if (context_ && glx.glXMakeContextCurrent(display_, 0, 0, context_)) return;
    if (context_) glx.glXDestroyContext(display_, context_);
    fail(bad_share_group, "sharing needs GL 3.2 and direct rendering");
  }
  ~GlxContext() override {
    glx_.glXMakeContextCurrent(display_, 0, 0, nullptr);
    glx_.glXDestroyContext(display_, context_);
  }

  void* handle() const override { return context_; }
  void* find(const char* function) const override { return glx_.glXGetProcAddressARB(function); }
  bool caller_has_context() const override { return glx_.glXGetCurrentContext() != nullptr; }

 private:
  const Glx& glx_;
  void* display_;
  void* context_ = nullptr;
};

}  // namespace

const Egl* Egl::of_display(void* display) {
  static const Egl* const egl = []() -> const Egl* {
    void* library = dlopen("libEGL.so.1", RTLD_NOW);
    auto found = std::make_unique<Egl>();
#define FIND(name) \
  if (!find_in(library, #name, found->name)) return nullptr;
    CRULLER_EGL_FUNCTIONS(FIND)
#undef FIND
    return found.release();
  }();
  return egl && display && egl->eglQueryString(display, EGL_VERSION) ? egl : nullptr;
}

std::unique_ptr<GlContext> GlContext::make(const GlNames& share) {
  if (share.is_egl) {
    const Egl* egl = Egl::of_display(share.display);
    require(egl, bad_share_group, "not an EGL display that has been initialised, or libEGL.so.1 is missing");
    return std::make_unique<EglContext>(*egl, share);
  }
  static const Glx glx;
  require(glx.is_whole, bad_share_group, "libGL.so.1 or libX11.so.6 is missing");
  return std::make_unique<GlxContext>(glx, share);
}

}  // namespace cruller::api
