// cl_khr_gl_sharing, cl_khr_gl_event, cl_khr_egl_image and cl_khr_egl_event.
#include <bit>

#include "api/cl_queue.h"
#include "api/gl/gl_object.h"
#include "runtime/system.h"

namespace cruller::api {
namespace {

/// A format that no device has gets another code in each extension.
Ref<MemObject> share_gl_object(Context& context, cl_mem_flags flags, const GlName& name) {
  const std::shared_ptr<GlThread>& thread = context.gl().of_context();
  require(flags <= CL_MEM_READ_ONLY && std::popcount(flags) <= 1, CL_INVALID_VALUE,
          "a GL object takes only one flag, for kernels' access");
  try {
    return GlObject::share(context, flags, thread, name);
  } catch (const ClError& error) {
    fail(error.code() == CL_IMAGE_FORMAT_NOT_SUPPORTED ? CL_INVALID_IMAGE_FORMAT_DESCRIPTOR : error.code(),
         error.what());
  }
}

Ref<MemObject> share_texture(Context& context, cl_mem_flags flags, GLenum target, GLint level, GLuint texture,
                             cl_gl_object_type only = 0) {
  const cl_gl_object_type type = checked_gl_target(target).type;
  require(only == 0 || type == only, CL_INVALID_VALUE, "this call takes no textures with target ", target);
  return share_gl_object(context, flags, {type, texture, target, level});
}

Ref<MemObject> share_egl_image(Context& context, void* display, EGLImage image, cl_mem_flags flags) {
  check_mem_flags(flags);
  require(!(flags & host_pointer_flags), CL_INVALID_VALUE, "an EGL image takes no flags for a host pointer");
  require(Egl::of_display(display), CL_INVALID_VALUE, "not an EGL display that has been initialised");
  require(image, CL_INVALID_EGL_OBJECT_KHR, "the EGL image is null");
  try {
    return GlObject::share(context, flags, context.gl().of_display(display), {CL_GL_OBJECT_TEXTURE2D, 0, GL_TEXTURE_2D},
                           image);
  } catch (const ClError& error) {
    fail(error.code() == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ? CL_IMAGE_FORMAT_NOT_SUPPORTED : error.code(),
         error.what());
  }
}

GlObject& gl_side_of(const MemObject& memory, bool egl_image = false) {
  GlObject* object = memory.origin().gl_object.get();
  require(object && object->is_egl_image() == egl_image, egl_image ? CL_INVALID_EGL_OBJECT_KHR : CL_INVALID_GL_OBJECT,
          "the memory object was not made from ", egl_image ? "an EGL image" : "a GL object");
  return *object;
}

void pass_gl_objects(cl_command_queue handle, cl_command_type type, cl_uint count, const cl_mem* memories, Sync sync) {
  const bool egl = type == CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR || type == CL_COMMAND_RELEASE_EGL_OBJECTS_KHR;
  const bool acquiring = type == CL_COMMAND_ACQUIRE_GL_OBJECTS || type == CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR;
  ClQueue& queue = checked(handle);
  const GlThread* thread = egl ? nullptr : queue.context().gl().of_context().get();
  std::vector<Ref<MemObject>> objects;
  for (cl_mem memory : checked_list(count, memories, "memory objects")) {
    const GlObject& object = gl_side_of(*objects.emplace_back(&checked_in(queue.context(), memory)), egl);
    if (acquiring) object.check_unchanged();
    require(acquiring || !egl || object.acquired, CL_EGL_RESOURCE_NOT_ACQUIRED_KHR,
            "the EGL image has not been acquired");
  }
  if (thread && acquiring) thread->finish_caller();
  sync.blocking = thread && !acquiring && thread->caller_has_context();
  const auto task = [objects, acquiring, &device = queue.device()] {
    for (const Ref<MemObject>& object : objects) {
      GlObject& gl = *object->origin().gl_object;
      acquiring ? gl.acquire(device) : gl.release(device);
    }
  };
  queue.enqueue(type, HostTask(task), sync, {.after_all = !acquiring, .before_all = acquiring});
  for (const Ref<MemObject>& object : objects) object->origin().gl_object->acquired = acquiring;
}

/// An event that is complete when `wait` returns, on a thread of its own.
Ref<ClEvent> event_after(Context& context, cl_command_type type, std::function<bool()> wait) {
  using Waiter = std::pair<Ref<ClEvent>, std::function<bool()>>;
  Ref<ClEvent> event = make_ref<ClEvent>(context, type);
  auto* waiter = new Waiter(event, std::move(wait));
  const auto body = [](void* argument) -> void* {
    const std::unique_ptr<Waiter> own(static_cast<Waiter*>(argument));
    const bool signalled = own->second();
    own->first->set_status(signalled ? CL_COMPLETE : CL_OUT_OF_RESOURCES);
    return nullptr;
  };
  if (start_thread("cruller-fence", body, waiter)) return event;
  delete waiter;
  fail(CL_OUT_OF_RESOURCES, "cannot start a thread to wait for the fence");
}

}  // namespace

extern "C" {

cl_int clGetGLContextInfoKHR(const cl_context_properties* list, cl_gl_context_info name, size_t room, void* out,
                             size_t* size) {
  return guarded(nullptr, [&] {
    const Properties properties(list, CL_INVALID_VALUE);
    properties.allow_only({CL_CONTEXT_PLATFORM, CL_GL_CONTEXT_KHR, CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR,
                           CL_WGL_HDC_KHR, CL_CGL_SHAREGROUP_KHR},
                          CL_INVALID_VALUE);
    require(properties.get(CL_GL_CONTEXT_KHR, 0), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "no GL context is named");
    const GlThreads can_share(properties);
    const std::vector<ClDevice*> all = Platform::get().devices(CL_DEVICE_TYPE_ALL);
    if (name != CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR && name != CL_DEVICES_FOR_GL_CONTEXT_KHR) unknown_query(name);
    const auto end = name == CL_DEVICES_FOR_GL_CONTEXT_KHR ? all.end() : all.begin() + 1;
    Answer(std::vector<cl_device_id>(all.begin(), end)).deliver(room, out, size);
  });
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer, cl_int* code) {
  return returning(context, code,
                   [&] { return share_gl_object(checked(context), flags, {CL_GL_OBJECT_BUFFER, buffer}); });
}

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int* code) {
  return returning(context, code,
                   [&] { return share_gl_object(checked(context), flags, {CL_GL_OBJECT_RENDERBUFFER, name}); });
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                             cl_GLuint texture, cl_int* code) {
  return returning(context, code, [&] { return share_texture(checked(context), flags, target, level, texture); });
}

cl_mem clCreateFromGLTexture2D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                               cl_GLuint texture, cl_int* code) {
  return returning(context, code, [&] {
    return share_texture(checked(context), flags, target, level, texture, CL_GL_OBJECT_TEXTURE2D);
  });
}

cl_mem clCreateFromGLTexture3D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                               cl_GLuint texture, cl_int* code) {
  return returning(context, code, [&] {
    return share_texture(checked(context), flags, target, level, texture, CL_GL_OBJECT_TEXTURE3D);
  });
}

cl_int clGetGLObjectInfo(cl_mem memory, cl_gl_object_type* type, cl_GLuint* name) {
  return guarded(memory, [&] {
    const GlName& object = gl_side_of(checked(memory)).name();
    if (type) *type = object.type;
    if (name) *name = object.name;
  });
}

cl_int clGetGLTextureInfo(cl_mem memory, cl_gl_texture_info name, size_t room, void* out, size_t* size) {
  return guarded(memory, [&] {
    const GlName& object = gl_side_of(checked(memory)).name();
    require(object.target != 0, CL_INVALID_GL_OBJECT, "the memory object was not made from a texture");
    require(out || size, CL_INVALID_VALUE, "there is nowhere to put the answer");
    if (name != CL_GL_TEXTURE_TARGET && name != CL_GL_MIPMAP_LEVEL) unknown_query(name);
    (name == CL_GL_TEXTURE_TARGET ? Answer(object.target) : Answer(object.level)).deliver(room, out, size);
  });
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint wait_count,
                                 const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    pass_gl_objects(queue, CL_COMMAND_ACQUIRE_GL_OBJECTS, count, objects, {wait_count, waits, event});
  });
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint wait_count,
                                 const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    pass_gl_objects(queue, CL_COMMAND_RELEASE_GL_OBJECTS, count, objects, {wait_count, waits, event});
  });
}

cl_event clCreateEventFromGLsyncKHR(cl_context handle, cl_GLsync sync, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    GlThread& thread = *context.gl().of_context();
    thread.flush_caller();  // A fence that was never flushed would never be reached.
    // From here GL holds the fence, which the host may delete.
    thread.run([&](const Gl& gl) {
      require(gl.IsSync(sync), CL_INVALID_GL_OBJECT, "not a sync object of the GL context");
      gl.WaitSync(sync, 0, GL_TIMEOUT_IGNORED);
    });
    return event_after(context, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, [&thread] {
      thread.run([](const Gl& gl) { gl.Finish(); });
      return true;
    });
  });
}

cl_mem clCreateFromEGLImageKHR(cl_context handle, CLeglDisplayKHR display, CLeglImageKHR image, cl_mem_flags flags,
                               const cl_egl_image_properties_khr* properties, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(!properties || !*properties, CL_INVALID_VALUE, "EGL images have no properties");
    return share_egl_image(context, display, image, flags);
  });
}

cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint wait_count,
                                     const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    pass_gl_objects(queue, CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR, count, objects, {wait_count, waits, event});
  });
}

cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint wait_count,
                                     const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    pass_gl_objects(queue, CL_COMMAND_RELEASE_EGL_OBJECTS_KHR, count, objects, {wait_count, waits, event});
  });
}

cl_event clCreateEventFromEGLSyncKHR(cl_context handle, CLeglSyncKHR sync, CLeglDisplayKHR display, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    const Egl* egl = Egl::of_display(display);
    EGLAttrib type = 0;
    require(egl && egl->eglGetSyncAttrib(display, sync, EGL_SYNC_TYPE, &type) && type == EGL_SYNC_FENCE,
            CL_INVALID_EGL_OBJECT_KHR, "not a fence of that EGL display");
    return event_after(context, CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR, [=] {
      return egl->eglClientWaitSync(display, sync, 0, EGL_FOREVER) == EGL_CONDITION_SATISFIED;
    });
  });
}

}  // extern "C"
}  // namespace cruller::api
