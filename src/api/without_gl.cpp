// Stands for the folder gl in a build without GL's headers. No context can name GL, so no call finds anything to share.
#include "api/cl_queue.h"
#include "api/gl/gl_threads.h"
#include "api/mem_object.h"

namespace cruller::api {
namespace {

[[noreturn]] void refuse_gl(cl_int code) { fail(code, "this Cruller was built without GL and EGL sharing"); }

template <class Handle>
cl_int refuse_gl_call(Handle handle, cl_int code) {
  return guarded(handle, [&] {
    checked(handle);
    refuse_gl(code);
  });
}

std::nullptr_t refuse_gl_object(cl_context context, cl_int* code) {
  const cl_int refusal = refuse_gl_call(context, CL_INVALID_CONTEXT);
  if (code) *code = refusal;
  return nullptr;
}

}  // namespace

GlThreads::GlThreads(const Properties<cl_context_properties>& properties) {
  if (properties.get(CL_GL_CONTEXT_KHR, 0)) refuse_gl(CL_INVALID_PROPERTY);
}

extern "C" {

cl_int clGetGLContextInfoKHR(const cl_context_properties*, cl_gl_context_info, size_t, void*, size_t*) {
  return guarded(nullptr, [] { refuse_gl(CL_INVALID_OPERATION); });
}
cl_int clGetGLObjectInfo(cl_mem memory, cl_gl_object_type*, cl_GLuint*) {
  return refuse_gl_call(memory, CL_INVALID_GL_OBJECT);
}
cl_int clGetGLTextureInfo(cl_mem memory, cl_gl_texture_info, size_t, void*, size_t*) {
  return refuse_gl_call(memory, CL_INVALID_GL_OBJECT);
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags, cl_GLuint, cl_int* code) {
  return refuse_gl_object(context, code);
}
cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags, cl_GLuint, cl_int* code) {
  return refuse_gl_object(context, code);
}
cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint, cl_int* code) {
  return refuse_gl_object(context, code);
}
cl_mem clCreateFromGLTexture2D(cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint, cl_int* code) {
  return refuse_gl_object(context, code);
}
cl_mem clCreateFromGLTexture3D(cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint, cl_int* code) {
  return refuse_gl_object(context, code);
}
cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags,
                               const cl_egl_image_properties_khr*, cl_int* code) {
  return refuse_gl_object(context, code);
}
cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync, cl_int* code) {
  return refuse_gl_object(context, code);
}
cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR, CLeglDisplayKHR, cl_int* code) {
  return refuse_gl_object(context, code);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*, cl_event*) {
  return refuse_gl_call(queue, CL_INVALID_CONTEXT);
}
cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*, cl_event*) {
  return refuse_gl_call(queue, CL_INVALID_CONTEXT);
}
cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                                     cl_event*) {
  return refuse_gl_call(queue, CL_INVALID_EGL_OBJECT_KHR);
}
cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                                     cl_event*) {
  return refuse_gl_call(queue, CL_INVALID_EGL_OBJECT_KHR);
}

}  // extern "C"
}  // namespace cruller::api
