#include "camera.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

namespace {

constexpr unsigned capture = V4L2_BUF_TYPE_VIDEO_CAPTURE;
constexpr int patience_ms = 10'000;

bool is_usable(const v4l2_pix_format& format) {
  return format.pixelformat == V4L2_PIX_FMT_YUYV || format.pixelformat == V4L2_PIX_FMT_NV12;
}

v4l2_buffer buffer_named(unsigned index) {
  v4l2_buffer buffer{};
  buffer.index = index;
  buffer.type = capture;
  buffer.memory = V4L2_MEMORY_MMAP;
  return buffer;
}

}  // namespace

Camera::Camera(const std::string& path)
    : device_(checked(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), "open " + path)) {
  v4l2_format format{};
  format.type = capture;
  checked(ioctl(device_, VIDIOC_G_FMT, &format), "ask the format of " + path);
  for (const unsigned wish : {V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_NV12}) {
    if (is_usable(format.fmt.pix)) break;
    format.fmt.pix.pixelformat = wish;
    checked(ioctl(device_, VIDIOC_S_FMT, &format), "set the format of " + path);
  }
  format_ = format.fmt.pix;
  if (!is_usable(format_))
    throw std::system_error(ENOTSUP, std::generic_category(), path + " offers neither YUYV nor NV12");

  v4l2_requestbuffers request{};
  request.count = 3;
  request.type = capture;
  request.memory = V4L2_MEMORY_MMAP;
  checked(ioctl(device_, VIDIOC_REQBUFS, &request), "get the camera's buffers");
  for (unsigned i = 0; i < request.count; ++i) {
    v4l2_exportbuffer exported{capture, i, 0, O_RDONLY | O_CLOEXEC, -1, {}};
    checked(ioctl(device_, VIDIOC_EXPBUF, &exported), "export a camera's buffer");
    buffers_.emplace_back(exported.fd);
    give_back(i);
  }
  checked(ioctl(device_, VIDIOC_STREAMON, &capture), "start the camera");
}

unsigned Camera::take() {
  for (;;) {
    pollfd ready{device_, POLLIN, 0};
    poll(&ready, 1, patience_ms);
    v4l2_buffer buffer = buffer_named(0);
    checked(ioctl(device_, VIDIOC_DQBUF, &buffer), "take a frame from the camera");
    // If the kernel is slower than the camera, only the newest frame is worth showing.
    if (!(buffer.flags & V4L2_BUF_FLAG_ERROR) && poll(&ready, 1, 0) == 0) return buffer.index;
    give_back(buffer.index);
  }
}

void Camera::give_back(unsigned buffer) {
  v4l2_buffer request = buffer_named(buffer);
  checked(ioctl(device_, VIDIOC_QBUF, &request), "give the camera a buffer");
}
