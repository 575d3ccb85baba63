#include "api/gl/gl_thread.h"

#include <utility>

#include "runtime/system.h"

namespace cruller::api {

GlThread::GlThread(const GlNames& names) : names_(names), mailbox_(new Mailbox) {
  if (!start_thread("cruller-gl", serve, mailbox_)) {
    delete mailbox_;
    fail(CL_OUT_OF_RESOURCES, "cannot start a thread for GL");
  }
  try {
    post([this] {
      context_ = GlContext::make(names_);
      gl_ = std::make_unique<Gl>(Gl{*context_});
      gl_->PixelStorei(GL_PACK_ALIGNMENT, 1);
      gl_->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
      if (!gl_->is_es) gl_->ClampColor(GL_CLAMP_READ_COLOR, GL_FALSE);
    });
  } catch (...) {
    mailbox_->posted.release();
    throw;
  }
}

GlThread::~GlThread() {
  post([this] { context_.reset(); });
  mailbox_->posted.release();
}

void GlThread::run(const std::function<void(const Gl&)>& job) {
  post([&] {
    gl_->failed();
    job(*gl_);
  });
}

void* GlThread::serve(void* mailbox) {
  const std::unique_ptr<Mailbox> box(static_cast<Mailbox*>(mailbox));
  for (box->posted.acquire(); box->job; box->posted.acquire()) {
    try {
      (*std::exchange(box->job, nullptr))();
    } catch (...) {
      box->failure = std::current_exception();
    }
    box->done.release();
  }
  return nullptr;
}

void GlThread::post(const std::function<void()>& job) {
  const std::lock_guard lock(mutex_);
  mailbox_->job = &job;
  mailbox_->posted.release();
  mailbox_->done.acquire();
  if (mailbox_->failure) std::rethrow_exception(std::exchange(mailbox_->failure, nullptr));
}

GlThreads::GlThreads(const Properties<cl_context_properties>& properties) {
  const auto pointer = [&](cl_context_properties name) { return reinterpret_cast<void*>(properties.get(name, 0)); };
  void* context = pointer(CL_GL_CONTEXT_KHR);
  void* egl = pointer(CL_EGL_DISPLAY_KHR);
  void* glx = pointer(CL_GLX_DISPLAY_KHR);
  require(!pointer(CL_WGL_HDC_KHR) && !pointer(CL_CGL_SHAREGROUP_KHR) && !(egl && glx), CL_INVALID_OPERATION,
          "a GL context must come with one display, of EGL or of GLX");
  if (!context) return;
  require(egl || glx, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
          "the GL context needs CL_EGL_DISPLAY_KHR or CL_GLX_DISPLAY_KHR");
  require(!properties.find(CL_CONTEXT_INTEROP_USER_SYNC), CL_INVALID_PROPERTY,
          "CL_CONTEXT_INTEROP_USER_SYNC does not go with a GL context");
  named_ = std::make_shared<GlThread>(GlNames{egl != nullptr, egl ? egl : glx, context});
}

const std::shared_ptr<GlThread>& GlThreads::of_context() const {
  require(named_ != nullptr, CL_INVALID_CONTEXT, "the context was made with no GL context");
  return named_;
}

std::shared_ptr<GlThread> GlThreads::of_display(void* display) {
  if (named_ && named_->names().display == display) return named_;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<GlThread>& thread = displays_[display];
  if (!thread) thread = std::make_shared<GlThread>(GlNames{true, display});
  return thread;
}

}  // namespace cruller::api
