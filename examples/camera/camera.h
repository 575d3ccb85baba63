#pragma once

#include <linux/videodev2.h>

#include <vector>

#include "file.h"

/// A V4L2 camera that streams YUYV or NV12 into dma-bufs. Everything throws std::system_error when it is gone.
class Camera {
 public:
  explicit Camera(const std::string& path);

  const v4l2_pix_format& format() const { return format_; }
  /// They are read-only.
  const std::vector<File>& buffers() const { return buffers_; }

  /// Waits for a frame, and returns which buffer has it.
  unsigned take();
  void give_back(unsigned buffer);

 private:
  File device_;
  v4l2_pix_format format_{};
  std::vector<File> buffers_;
};
