#pragma once

#include "common/colour.h"
#include "common/opencl.h"

namespace example {

/// The last stage of an example: from a buffer of RGBA to a picture or a clip.
class Output {
 public:
  Output(const Device& device, cl_program program, Writer& writer, const Format& format)
      : rgba(device.buffer(4 * format.pixels())),
        device_(device),
        writer_(writer),
        format_(format),
        to_planes_(create(clCreateKernel, program, "rgba_to_planes")),
        frame_(writer.is_clip() ? device.buffer(writer.frame_size()) : rgba) {}

  /// Waits for the frame.
  void finish() const {
    if (writer_.is_clip()) {
      device_.run(to_planes_, format_.chroma_width(), format_.chroma_height(), rgba, frame_,
                  cl_int2{{format_.width, format_.height}}, colour_constants(format_));
    }
    check(clFinish(device_.queue));
  }
  void write() const {
    device_.map(frame_, writer_.frame_size(), CL_MAP_READ, [this](auto bytes) { writer_.write(bytes); });
  }

  cl_mem rgba;

 private:
  const Device& device_;
  Writer& writer_;
  Format format_;
  cl_kernel to_planes_;
  cl_mem frame_;
};

}  // namespace example
