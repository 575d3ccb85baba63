// Just enough around OpenCL to keep the examples short. A call that fails throws, with the driver's own reason.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <span>
#include <string>

namespace example {

void check(cl_int code);

/// Calls a function whose last parameter takes a code.
template <class Function, class... Args>
auto create(Function function, Args... args) {
  cl_int code = CL_SUCCESS;
  const auto object = function(args..., &code);
  check(code);
  return object;
}

/// The first device, with a queue. Objects live until the program ends.
struct Device {
  Device();

  std::string name() const;
  cl_program build(const char* source) const;
  cl_mem buffer(size_t size) const;
  cl_mem image(cl_image_format format, size_t width, size_t height) const;

  /// Enqueues one work-item for each pixel.
  template <class... Args>
  void run(cl_kernel kernel, size_t width, size_t height, const Args&... args) const {
    cl_uint index = 0;
    (check(clSetKernelArg(kernel, index++, sizeof args, &args)), ...);  // NOLINT(bugprone-sizeof-expression)
    const size_t global[] = {width, height};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, nullptr, 0, nullptr, nullptr));
  }

  /// Gives `use` the buffer's own bytes, with no copy.
  template <class Use>
  void map(cl_mem buffer, size_t size, cl_map_flags flags, const Use& use) const {
    void* bytes = create(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, 0, size, 0, nullptr, nullptr);
    use(std::span(static_cast<uint8_t*>(bytes), size));
    check(clEnqueueUnmapMemObject(queue, buffer, bytes, 0, nullptr, nullptr));
  }

  cl_device_id id = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

}  // namespace example
