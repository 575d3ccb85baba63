#pragma once

#include <xf86drmMode.h>

#include <vector>

#include "file.h"

/// The first connected screen of a KMS device, in its preferred mode, with two buffers of XRGB8888.
class Display {
 public:
  struct Buffer {
    File dma_buf;
    uint32_t pitch;
    uint32_t framebuffer;
  };

  explicit Display(const std::string& path);

  size_t width() const { return mode_.hdisplay; }
  size_t height() const { return mode_.vdisplay; }
  const std::vector<Buffer>& buffers() const { return buffers_; }

  /// Which buffer is not on the screen.
  unsigned back() const { return back_; }
  /// Shows it, and waits until the other one is free.
  void flip();

 private:
  uint32_t choose_connector();
  void add_buffer();

  File device_;
  drmModeModeInfo mode_{};
  uint32_t crtc_ = 0;
  std::vector<Buffer> buffers_;
  unsigned back_ = 1;
};
