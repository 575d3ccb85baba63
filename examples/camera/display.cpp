#include "display.h"

#include <fcntl.h>
#include <xf86drm.h>

#include <bit>
#include <memory>
#include <span>

namespace {

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* object, void (*release)(T*)) {
  checked(object ? 0 : -1, "ask about the display");
  return {object, release};
}

}  // namespace

Display::Display(const std::string& path) : device_(checked(open(path.c_str(), O_RDWR | O_CLOEXEC), "open " + path)) {
  uint32_t connector = choose_connector();
  add_buffer();
  add_buffer();
  checked(drmModeSetCrtc(device_, crtc_, buffers_[0].framebuffer, 0, 0, &connector, 1, &mode_),
          "set the display's mode, which another program may have");
}

uint32_t Display::choose_connector() {
  const auto resources = owned(drmModeGetResources(device_), drmModeFreeResources);
  for (const uint32_t id : std::span(resources->connectors, resources->count_connectors)) {
    const auto connector = owned(drmModeGetConnector(device_, id), drmModeFreeConnector);
    const uint32_t crtcs = drmModeConnectorGetPossibleCrtcs(device_, connector.get());
    if (connector->connection != DRM_MODE_CONNECTED || connector->count_modes == 0 || crtcs == 0) continue;
    mode_ = connector->modes[0];
    crtc_ = resources->crtcs[std::countr_zero(crtcs)];
    return id;
  }
  throw std::runtime_error("no screen is connected");
}

void Display::add_buffer() {
  drm_mode_create_dumb dumb{mode_.vdisplay, mode_.hdisplay, 32, 0, 0, 0, 0};
  checked(drmIoctl(device_, DRM_IOCTL_MODE_CREATE_DUMB, &dumb), "make a buffer for the display");
  int dma_buf = -1;
  checked(drmPrimeHandleToFD(device_, dumb.handle, DRM_CLOEXEC | DRM_RDWR, &dma_buf), "export the display's buffer");
  buffers_.push_back({File(dma_buf), dumb.pitch, 0});
  checked(drmModeAddFB(device_, dumb.width, dumb.height, 24, 32, dumb.pitch, dumb.handle, &buffers_.back().framebuffer),
          "make a framebuffer");
}

void Display::flip() {
  drm_event_vblank flipped{};
  if (drmModePageFlip(device_, crtc_, buffers_[back_].framebuffer, DRM_MODE_PAGE_FLIP_EVENT, nullptr) != 0 ||
      read(device_, &flipped, sizeof flipped) < 0) {
    throw std::runtime_error("cannot show a frame: " + std::generic_category().message(errno));
  }
  back_ ^= 1;
}
