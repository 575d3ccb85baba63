#include "support/opencl.h"

#include <cstdlib>
#include <stdexcept>

#include "support/folders.h"

namespace cruller::test {
namespace {

bool is_buffer(cl_mem memory) {
  return ask<cl_mem_object_type>(clGetMemObjectInfo, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
}
size_t image_size(cl_mem image, cl_image_info name) { return ask<size_t>(clGetImageInfo, image, name); }

/// What the driver last said on this thread.
thread_local std::string last_reason;

}  // namespace

void check(cl_int code, const char* call, int line) {
  if (code == CL_SUCCESS) return;
  throw std::runtime_error("OpenCL error " + std::to_string(code) + " in " + call + ", line " + std::to_string(line) +
                           ". " + last_reason);
}

std::vector<cl_device_id> devices() {
  static const std::vector<cl_device_id> found = [] {
    setenv("CRULLER_CACHE_DIR", (build_dir() / "test-cache").c_str(), 0);
    cl_platform_id platform = nullptr;
    cl_uint count = 0;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
    std::vector<cl_device_id> list(count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, list.data(), nullptr));
    return list;
  }();
  return found;
}

Session::Session(cl_device_id device, cl_command_queue_properties modes)
    : device(device),
      context(make(
          clCreateContext, nullptr, 1, &device,
          +[](const char* reason, const void*, size_t, void*) { last_reason = reason; }, nullptr)),
      queue(make(clCreateCommandQueue, context, device, modes)) {}

Program Session::build(const std::string& source, const std::string& options) const {
  const char* text = source.c_str();
  Program program = make(clCreateProgramWithSource, context, 1, &text, nullptr);
  check(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr));
  return program;
}

std::string Session::log(cl_program program) const {
  return ask<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

Kernel Session::kernel(const std::string& source, const std::string& name, const std::string& options) const {
  return make(clCreateKernel, build(source, options), name.c_str());
}

Mem Session::buffer(size_t size, const void* data) const {
  return make(clCreateBuffer, context, data ? CL_MEM_COPY_HOST_PTR : 0, size, const_cast<void*>(data));
}

Mem Session::image(cl_image_format format, size_t width, size_t height, const void* pixels) const {
  return make(clCreateImage2D, context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format, width, height, 0,
              const_cast<void*>(pixels));
}

cl_int Session::enqueue(cl_kernel kernel, const Grid& grid, cl_event* event) const {
  const auto or_null = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  return clEnqueueNDRangeKernel(queue, kernel, grid.global.size(), or_null(grid.offset), grid.global.data(),
                                or_null(grid.group), 0, nullptr, event);
}

size_t Session::packed_size(cl_mem memory) {
  if (is_buffer(memory)) return ask<size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE);
  return image_size(memory, CL_IMAGE_WIDTH) * image_size(memory, CL_IMAGE_HEIGHT) *
         image_size(memory, CL_IMAGE_ELEMENT_SIZE);
}

void Session::read(cl_mem memory, void* out, size_t size) const {
  if (is_buffer(memory)) return check(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, out, 0, nullptr, nullptr));
  const size_t origin[3] = {};
  const size_t region[3] = {image_size(memory, CL_IMAGE_WIDTH), image_size(memory, CL_IMAGE_HEIGHT), 1};
  check(clEnqueueReadImage(queue, memory, CL_TRUE, origin, region, 0, 0, out, 0, nullptr, nullptr));
}

}  // namespace cruller::test
