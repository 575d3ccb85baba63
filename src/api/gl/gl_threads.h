#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "api/properties.h"

namespace cruller::api {

class GlThread;

/// An OpenCL context's ways to GL.
class GlThreads {
 public:
  explicit GlThreads(const Properties<cl_context_properties>& properties);

  /// Throws CL_INVALID_CONTEXT if the properties named no GL context.
  const std::shared_ptr<GlThread>& of_context() const;
  /// For the EGL images of a display.
  std::shared_ptr<GlThread> of_display(void* display);

 private:
  std::shared_ptr<GlThread> named_;
  std::mutex mutex_;
  std::map<void*, std::shared_ptr<GlThread>> displays_;
};

}  // namespace cruller::api
