#pragma once

#include <GL/glcorearb.h>
#include <semaphore.h>

#include <functional>
#include <mutex>

#include "api/gl/gl_threads.h"
#include "api/gl/window_system.h"

namespace cruller::api {

/// The functions of a context.
struct Gl {
  struct AnyFunction {
    void* address;
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };
  AnyFunction find(const char* name) const { return {context.find(name)}; }
  /// Whether any call has failed since this was last asked.
  bool failed() const { return GetError() != GL_NO_ERROR; }

  const GlContext& context;
  PFNGLBINDBUFFERPROC BindBuffer = find("glBindBuffer");
  PFNGLBINDFRAMEBUFFERPROC BindFramebuffer = find("glBindFramebuffer");
  PFNGLBINDRENDERBUFFERPROC BindRenderbuffer = find("glBindRenderbuffer");
  PFNGLBINDTEXTUREPROC BindTexture = find("glBindTexture");
  PFNGLBLITFRAMEBUFFERPROC BlitFramebuffer = find("glBlitFramebuffer");
  PFNGLBUFFERDATAPROC BufferData = find("glBufferData");
  PFNGLBUFFERSUBDATAPROC BufferSubData = find("glBufferSubData");
  PFNGLCLAMPCOLORPROC ClampColor = find("glClampColor");
  PFNGLCOPYBUFFERSUBDATAPROC CopyBufferSubData = find("glCopyBufferSubData");
  PFNGLDELETEBUFFERSPROC DeleteBuffers = find("glDeleteBuffers");
  PFNGLDELETEFRAMEBUFFERSPROC DeleteFramebuffers = find("glDeleteFramebuffers");
  PFNGLDELETETEXTURESPROC DeleteTextures = find("glDeleteTextures");
  PFNGLFINISHPROC Finish = find("glFinish");
  PFNGLFLUSHPROC Flush = find("glFlush");
  PFNGLFRAMEBUFFERRENDERBUFFERPROC FramebufferRenderbuffer = find("glFramebufferRenderbuffer");
  PFNGLFRAMEBUFFERTEXTURE2DPROC FramebufferTexture2D = find("glFramebufferTexture2D");
  PFNGLFRAMEBUFFERTEXTURELAYERPROC FramebufferTextureLayer = find("glFramebufferTextureLayer");
  PFNGLGENBUFFERSPROC GenBuffers = find("glGenBuffers");
  PFNGLGENFRAMEBUFFERSPROC GenFramebuffers = find("glGenFramebuffers");
  PFNGLGENTEXTURESPROC GenTextures = find("glGenTextures");
  PFNGLGETBUFFERPARAMETERI64VPROC GetBufferParameteri64v = find("glGetBufferParameteri64v");
  PFNGLGETERRORPROC GetError = find("glGetError");
  PFNGLGETFRAMEBUFFERATTACHMENTPARAMETERIVPROC GetFramebufferAttachmentParameteriv =
      find("glGetFramebufferAttachmentParameteriv");
  PFNGLGETRENDERBUFFERPARAMETERIVPROC GetRenderbufferParameteriv = find("glGetRenderbufferParameteriv");
  PFNGLGETSTRINGPROC GetString = find("glGetString");
  PFNGLGETTEXIMAGEPROC GetTexImage = find("glGetTexImage");
  PFNGLGETTEXLEVELPARAMETERIVPROC GetTexLevelParameteriv = find("glGetTexLevelParameteriv");
  PFNGLGETTEXPARAMETERIVPROC GetTexParameteriv = find("glGetTexParameteriv");
  PFNGLISBUFFERPROC IsBuffer = find("glIsBuffer");
  PFNGLISRENDERBUFFERPROC IsRenderbuffer = find("glIsRenderbuffer");
  PFNGLISSYNCPROC IsSync = find("glIsSync");
  PFNGLISTEXTUREPROC IsTexture = find("glIsTexture");
  PFNGLMAPBUFFERRANGEPROC MapBufferRange = find("glMapBufferRange");
  PFNGLPIXELSTOREIPROC PixelStorei = find("glPixelStorei");
  PFNGLREADPIXELSPROC ReadPixels = find("glReadPixels");
  PFNGLTEXIMAGE2DPROC TexImage2D = find("glTexImage2D");
  PFNGLTEXSUBIMAGE1DPROC TexSubImage1D = find("glTexSubImage1D");
  PFNGLTEXSUBIMAGE2DPROC TexSubImage2D = find("glTexSubImage2D");
  PFNGLTEXSUBIMAGE3DPROC TexSubImage3D = find("glTexSubImage3D");
  PFNGLUNMAPBUFFERPROC UnmapBuffer = find("glUnmapBuffer");
  PFNGLWAITSYNCPROC WaitSync = find("glWaitSync");
  bool is_es = std::string_view(reinterpret_cast<const char*>(GetString(GL_VERSION))).starts_with("OpenGL ES");
};

/// A thread with a GL context in the host's share group. Commands run on any thread, and the host's own context and
/// all its state stay untouched.
class GlThread {
 public:
  explicit GlThread(const GlNames& names);
  ~GlThread();

  const GlNames& names() const { return names_; }
  /// Waits for `job`, and throws what it throws.
  void run(const std::function<void(const Gl&)>& job);
  /// cl_khr_gl_event orders acquiring and releasing with the commands of the calling thread's context.
  bool caller_has_context() const { return context_->caller_has_context(); }
  void flush_caller() const {
    if (caller_has_context()) gl_->Flush();
  }
  void finish_caller() const {
    if (caller_has_context()) gl_->Finish();
  }

 private:
  /// The standard library's can lose a wake-up (GCC bug 104928).
  class Semaphore {
   public:
    Semaphore() { sem_init(&count_, 0, 0); }
    void release() { sem_post(&count_); }
    void acquire() {
      while (sem_wait(&count_) != 0) {
      }
    }

   private:
    sem_t count_{};
  };
  struct Mailbox {
    const std::function<void()>* job = nullptr;
    std::exception_ptr failure;
    Semaphore posted, done;
  };
  static void* serve(void* mailbox);
  void post(const std::function<void()>& job);

  GlNames names_;
  std::mutex mutex_;
  Mailbox* mailbox_;  ///< The thread's, which frees it and ends when it gets no job.
  std::unique_ptr<GlContext> context_;
  std::unique_ptr<Gl> gl_;
};

}  // namespace cruller::api
