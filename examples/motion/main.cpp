// Draws a clip's motion field over its frames, with the built-in kernel block_motion_estimate_intel.
#include <CL/cl_ext.h>

#include <stdexcept>

#include "common/output.h"
#include "common/progress.h"
#include "motion_source.h"

namespace example {
namespace {

constexpr char usage[] = R"(usage: motion INPUT.y4m OUTPUT
Draws each frame's motion since the one before. OUTPUT is a .y4m clip, or a .png, .jpg or .bmp of the second frame.
Either may be - for a pipe.
)";

void draw_motion(const std::string& input_path, const std::string& output_path) {
  const std::unique_ptr<Reader> reader = open_input(input_path);
  if (!reader->is_clip) throw std::runtime_error(input_path + " is one picture, and motion needs a Y4M clip");
  const Format& format = reader->format;
  Writer writer(output_path, input_path, format);

  const Device device;
  const char* name = "block_motion_estimate_intel";
  cl_kernel estimate =
      create(clCreateKernel, create(clCreateProgramWithBuiltInKernels, device.context, 1, &device.id, name), name);
  const cl_motion_estimation_desc_intel modes{CL_ME_MB_TYPE_16x16_INTEL, CL_ME_SUBPIXEL_MODE_QPEL_INTEL,
                                              CL_ME_SAD_ADJUST_MODE_NONE_INTEL, CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL};
  cl_accelerator_intel accelerator = create(clCreateAcceleratorINTEL, device.context,
                                            CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL, sizeof modes, &modes);
  cl_program program = device.build(kernel_source);
  cl_kernel dimmed_frame = create(clCreateKernel, program, "dimmed_frame");
  cl_kernel draw_vectors = create(clCreateKernel, program, "draw_vectors");

  const size_t width = format.width;
  const size_t height = format.height;
  const size_t across = (width + 15) / 16;
  const size_t down = (height + 15) / 16;
  const cl_int2 size{{format.width, format.height}};
  cl_mem nv12 = device.buffer(format.frame_size());
  cl_mem luma = device.image({CL_R, CL_UNORM_INT8}, width, height);
  cl_mem earlier_luma = device.image({CL_R, CL_UNORM_INT8}, width, height);
  cl_mem vectors = device.buffer(across * down * sizeof(cl_short2));
  cl_mem residuals = device.buffer(across * down * sizeof(cl_ushort));
  const Output output(device, program, writer, format);

  Progress progress(reader->frame_count);
  for (bool more = true; writer.is_clip() || progress.frames() < 2;
       progress.add_frame(), std::swap(luma, earlier_luma)) {
    device.map(nv12, format.frame_size(), CL_MAP_WRITE_INVALIDATE_REGION,
               [&](auto bytes) { more = reader->read(bytes); });
    if (!more) break;
    const size_t origin[] = {0, 0, 0};
    const size_t region[] = {width, height, 1};
    check(clEnqueueCopyBufferToImage(device.queue, nv12, luma, 0, origin, region, 0, nullptr, nullptr));
    device.run(dimmed_frame, width, height, nv12, output.rgba, size, colour_constants(format));
    if (progress.frames() > 0) {
      device.run(estimate, width, height, accelerator, luma, earlier_luma, cl_mem{}, vectors, residuals);
      device.run(draw_vectors, across, down, vectors, residuals, nv12, output.rgba, size);
    }
    output.finish();
    if (writer.is_clip() || progress.frames() == 1) output.write();
  }
  if (!writer.is_clip() && progress.frames() < 2) throw std::runtime_error(input_path + " has only one frame");
  progress.clear();
  std::fprintf(stderr, "%zu frames at %.0f a second on %s\n", progress.frames(), progress.rate(),
               device.name().c_str());
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  if (argc != 3) {
    const bool asked = argc == 2 && std::string_view(argv[1]) == "--help";
    std::fputs(example::usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  try {
    example::draw_motion(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "motion: %s\n", error.what());
    return 1;
  }
}
