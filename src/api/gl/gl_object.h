#pragma once

#include "api/gl/gl_shape.h"
#include "api/mem_object.h"

namespace cruller::api {

/// The GL side of a memory object. The two share a dma-buf if GL exports one that the devices can use. Otherwise the
/// memory object is a copy, which is fetched when a command first needs it after an acquire, and goes back at the
/// release if a command may have written it.
class GlObject : public Original {
 public:
  /// With an `egl_image`, the texture is made from it here, and deleted with the memory object.
  static Ref<MemObject> share(Context& context, cl_mem_flags flags, std::shared_ptr<GlThread> thread, GlName name,
                              EGLImage egl_image = nullptr);

  GlObject(std::shared_ptr<GlThread> thread, const GlName& name) : thread_(std::move(thread)), name_(name) {}
  ~GlObject() override;

  GlThread& thread() const { return *thread_; }
  const GlName& name() const { return name_; }
  bool is_egl_image() const { return owns_texture_; }

  /// Throws CL_INVALID_GL_OBJECT if the host has deleted the object, or given it other storage.
  void check_unchanged() const;
  void acquire(Device& device);
  void release(Device& device);
  void prepare(Use use) override;

  std::atomic<bool> acquired = false;  ///< As of the commands that have been enqueued.

 private:
  void make_texture_of(const Gl& gl, EGLImage image);
  void check_unchanged(const Gl& gl) const;

  std::shared_ptr<GlThread> thread_;
  GlName name_;
  bool owns_texture_ = false;
  GlShape shape_;
  MemObject* memory_ = nullptr;
  std::mutex mutex_;
  bool is_stale_ = true;
  bool is_written_ = false;
};

}  // namespace cruller::api
