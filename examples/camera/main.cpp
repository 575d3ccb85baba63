// A camera on a screen, with no copy: the kernel reads the camera's buffer and writes the display's.
//
//   camera [/dev/video0 [/dev/dri/card0]]
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <cstdio>
#include <memory>

#include "camera.h"
#include "display.h"
#include "kernels.h"

namespace {

using Image = std::shared_ptr<_cl_mem>;

void report(const char* reason, const void* = nullptr, size_t = 0, void* = nullptr) {
  std::fprintf(stderr, "camera: %s\n", reason);
}

/// The context has reported the reason.
void check(cl_int code) {
  if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code));
}

/// Of a dma-buf, or with none, of the image that the description names.
Image make_image(cl_context context, cl_mem_flags flags, cl_channel_order order, const cl_image_desc& shape,
                 int dma_buf = -1) {
  const cl_mem_properties source[] = {CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, cl_mem_properties(dma_buf), 0};
  const cl_image_format format{order, CL_UNORM_INT8};
  cl_int code = CL_SUCCESS;
  cl_mem image =
      clCreateImageWithProperties(context, dma_buf < 0 ? nullptr : source, flags, &format, &shape, nullptr, &code);
  check(code);
  return {image, clReleaseMemObject};
}

cl_image_desc flat(size_t width, size_t height, size_t pitch) {
  return {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, pitch, 0, 0, 0, {}};
}

/// A camera's buffer, and the kernel's arguments for it.
struct Frame {
  Frame(cl_context context, const v4l2_pix_format& format, int dma_buf) {
    const bool is_nv12 = format.pixelformat == V4L2_PIX_FMT_NV12;
    whole = make_image(context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, is_nv12 ? CL_NV12_INTEL : CL_YUYV_INTEL,
                       flat(format.width, format.height, format.bytesperline), dma_buf);
    const auto plane = [&](size_t index, cl_channel_order order) {
      return make_image(context, CL_MEM_READ_ONLY, order,
                        {CL_MEM_OBJECT_IMAGE2D, 0, 0, index, 0, 0, 0, 0, 0, {whole.get()}});
    };
    planes = is_nv12 ? std::vector{plane(0, CL_R), plane(1, CL_RG)} : std::vector{whole};
  }

  Image whole;
  std::vector<Image> planes;
};

cl_float4 coding_of(const v4l2_pix_format& format) {
  const unsigned encoding =
      format.ycbcr_enc ? format.ycbcr_enc : unsigned(V4L2_MAP_YCBCR_ENC_DEFAULT(format.colorspace));
  const float is_full = format.quantization ? format.quantization == V4L2_QUANTIZATION_FULL_RANGE
                                            : format.colorspace == V4L2_COLORSPACE_JPEG;
  return encoding == V4L2_YCBCR_ENC_709 ? cl_float4{{0.2126F, 0.0722F, is_full}} : cl_float4{{0.299F, 0.114F, is_full}};
}

class Filter {
 public:
  explicit Filter(Display& display) : display_(display) {
    cl_device_id device = nullptr;
    check(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr));
    context_ = clCreateContext(nullptr, 1, &device, report, nullptr, nullptr);
    queue_ = clCreateCommandQueueWithProperties(context_, device, nullptr, nullptr);
    const char* source = kernels_spotlight;
    program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program_, 1, &device, kernels_options, nullptr, nullptr));
    for (const Display::Buffer& buffer : display.buffers()) {
      screens_.push_back(make_image(context_, CL_MEM_WRITE_ONLY, CL_BGRA,
                                    flat(display.width(), display.height(), buffer.pitch), buffer.dma_buf));
    }
  }

  /// Until the camera throws.
  [[noreturn]] void show(Camera& camera) {
    std::vector<Frame> frames;
    for (const File& buffer : camera.buffers()) frames.emplace_back(context_, camera.format(), buffer);
    const std::shared_ptr<_cl_kernel> kernel(
        clCreateKernel(program_, frames[0].planes.size() == 1 ? "from_yuyv" : "from_nv12", nullptr), clReleaseKernel);
    const cl_float4 coding = coding_of(camera.format());
    check(clSetKernelArg(kernel.get(), 1, sizeof coding, &coding));
    for (;;) {
      const unsigned taken = camera.take();
      draw(kernel.get(), frames[taken]);
      camera.give_back(taken);
      display_.flip();
    }
  }

 private:
  void draw(cl_kernel kernel, const Frame& frame) {
    const cl_mem shared[] = {screens_[display_.back()].get(), frame.whole.get()};
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &shared[0]));
    for (cl_uint i = 0; i < frame.planes.size(); ++i) {
      cl_mem plane = frame.planes[i].get();
      check(clSetKernelArg(kernel, 2 + i, sizeof(cl_mem), &plane));
    }
    const size_t size[] = {display_.width(), display_.height()};
    check(clEnqueueAcquireExternalMemObjectsKHR(queue_, 2, shared, 0, nullptr, nullptr));
    check(clEnqueueNDRangeKernel(queue_, kernel, 2, nullptr, size, nullptr, 0, nullptr, nullptr));
    check(clEnqueueReleaseExternalMemObjectsKHR(queue_, 2, shared, 0, nullptr, nullptr));
    check(clFinish(queue_));
  }

  Display& display_;
  cl_context context_;
  cl_command_queue queue_;
  cl_program program_;
  std::vector<Image> screens_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
    std::fputs("usage: camera [/dev/video0 [/dev/dri/card0]]\n", stderr);
    return 2;
  }
  Display display(argc > 2 ? argv[2] : "/dev/dri/card0");
  Filter filter(display);
  // While the camera is away, the screen keeps its last frame.
  for (std::string complaint;; sleep(1)) {
    try {
      Camera camera(argc > 1 ? argv[1] : "/dev/video0");
      report("the camera is on");
      complaint.clear();
      filter.show(camera);
    } catch (const std::system_error& error) {
      if (std::exchange(complaint, error.what()) != error.what()) report((complaint + "; waiting for it").c_str());
    }
  }
} catch (const std::exception& error) {
  report(error.what());
  return 1;
}
