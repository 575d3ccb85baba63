#include "common/opencl.h"

#include <mutex>
#include <stdexcept>

namespace example {
namespace {

std::mutex reason_mutex;
std::string first_reason;

void note_reason(const char* reason, const void*, size_t, void*) {
  const std::lock_guard lock(reason_mutex);
  if (first_reason.empty()) first_reason = reason;
}

}  // namespace

void check(cl_int code) {
  if (code == CL_SUCCESS) return;
  const std::lock_guard lock(reason_mutex);
  if (code == CL_DEVICE_NOT_FOUND) first_reason = "there is no OpenCL device (CRULLER_LOG=api says why)";
  throw std::runtime_error(first_reason.empty() ? "OpenCL error " + std::to_string(code) : first_reason);
}

Device::Device() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &id, nullptr));
  context = create(clCreateContext, nullptr, 1, &id, note_reason, nullptr);
  queue = create(clCreateCommandQueueWithProperties, context, id, nullptr);
}

std::string Device::name() const {
  char text[256];
  check(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof text, text, nullptr));
  return text;
}

cl_program Device::build(const char* source) const {
  cl_program program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  return program;
}

cl_mem Device::buffer(size_t size) const { return create(clCreateBuffer, context, 0, size, nullptr); }

cl_mem Device::image(cl_image_format format, size_t width, size_t height) const {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, 0, 0, 0, 0, {}};
  return create(clCreateImage, context, 0, &format, &description, nullptr);
}

}  // namespace example
