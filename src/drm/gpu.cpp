#include "drm/gpu.h"

#include <i915_drm.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "common/gen_abi.h"
#include "runtime/arithmetic.h"
#include "runtime/opencl.h"
#include "runtime/system.h"

namespace cruller::drm {
namespace {

drm_i915_gem_get_tiling tiling_of(const Gpu& gpu, uint32_t handle) {
  drm_i915_gem_get_tiling request{};
  request.handle = handle;
  gpu.call(DRM_IOCTL_I915_GEM_GET_TILING, &request, "learn a buffer's tiling");
  return request;
}

}  // namespace

Object::~Object() {
  const std::lock_guard lock(gpu_.mutex_);
  drm_gem_close request{.handle = handle_, .pad = 0};
  gpu_.insist(DRM_IOCTL_GEM_CLOSE, &request);
  gpu_.imports_.erase(handle_);
  if (gpu_.pins() && address() != 0) gpu_.addresses_.release(address(), size_);
}

void Object::write(uint64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  drm_i915_gem_pwrite request{handle_, 0, offset, bytes.size(), reinterpret_cast<uintptr_t>(bytes.data())};
  gpu_.call(DRM_IOCTL_I915_GEM_PWRITE, &request, "write to the GPU's memory");
}

void Object::read(uint64_t offset, std::span<std::byte> bytes) {
  drm_i915_gem_pread request{handle_, 0, offset, bytes.size(), reinterpret_cast<uintptr_t>(bytes.data())};
  gpu_.call(DRM_IOCTL_I915_GEM_PREAD, &request, "read the GPU's memory");
}

Tiling Object::tiling() { return static_cast<Tiling>(tiling_of(gpu_, handle_).tiling_mode); }
bool Object::is_swizzled() { return tiling_of(gpu_, handle_).swizzle_mode != I915_BIT_6_SWIZZLE_NONE; }

Gpu::Gpu(std::unique_ptr<Node> node) : node_(std::move(node)), addresses_(gen::null_page_size, gen::window_size) {
  char name[32] = {};
  drm_version version{};
  version.name = name;
  version.name_len = sizeof name - 1;
  call(DRM_IOCTL_VERSION, &version, "learn its driver");
  if (std::strcmp(name, "i915") != 0) throw Error("its driver is ", name, ", not i915");

  pci_id_ = parameter(I915_PARAM_CHIPSET_ID).value_or(0);
  chip_ = find_chip(pci_id_);
  if (!chip_) {
    std::snprintf(name, sizeof name, "8086:%04x", pci_id_);
    throw Error("its chip, ", name, ", is not among those from Ivy Bridge to Coffee Lake");
  }
  eus_ = parameter(I915_PARAM_EU_TOTAL).value_or(chip_->eus);
  preempts_ = generation().preempts_between_groups &&
              (parameter(I915_PARAM_HAS_SCHEDULER).value_or(0) & I915_SCHEDULER_CAP_PREEMPTION);
  isolates_ = parameter(I915_PARAM_HAS_CONTEXT_ISOLATION).has_value();
  timestamp_frequency_ = parameter(I915_PARAM_CS_TIMESTAMP_FREQUENCY).value_or(12'500'000);
  can_pin_ = parameter(I915_PARAM_HAS_EXEC_SOFTPIN).has_value();
  if (pins() && (!can_pin_ || parameter(I915_PARAM_HAS_ALIASING_PPGTT) < I915_GEM_PPGTT_FULL)) {
    throw Error("its kernel gives a process no GPU addresses of its own (Linux 4.5 or later does)");
  }
}

std::optional<int> Gpu::parameter(int name) const {
  int value = 0;
  drm_i915_getparam request{name, &value};
  return try_call(DRM_IOCTL_I915_GETPARAM, &request) == 0 && value > 0 ? std::optional(value) : std::nullopt;
}

void Gpu::call(unsigned long request, void* argument, const char* purpose) const {
  const int error = try_call(request, argument);
  if (error == 0) return;
  fail(error == ENOMEM || error == ENOSPC ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES, "cannot ", purpose,
       ": ", std::strerror(error));
}

bool Gpu::is_banned() const {
  if (!has_hung_) return false;
  drm_i915_gem_context_create made{};
  if (const int error = try_call(DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &made)) return error == EIO;
  drm_i915_gem_context_destroy unwanted{made.ctx_id, 0};
  insist(DRM_IOCTL_I915_GEM_CONTEXT_DESTROY, &unwanted);
  return false;
}

void Gpu::insist(unsigned long request, void* argument) const noexcept {
  for (int tries = 0; tries < 4 && try_call(request, argument) != 0; ++tries) sched_yield();
}

ObjectRef Gpu::place(ObjectRef object, std::optional<uint64_t> address) {
  if (!pins()) return object;
  const std::lock_guard lock(mutex_);
  address = address ? addresses_.reserve(*address, object->size()) : addresses_.allocate(object->size());
  require(address.has_value(), CL_MEM_OBJECT_ALLOCATION_FAILURE, "the GPU's 2 GiB of addresses have no room for ",
          object->size(), " bytes more");
  object->moved_to(*address);
  return object;
}

ObjectRef Gpu::create(uint64_t size) {
  drm_i915_gem_create request{.size = round_up(size, page_size), .handle = 0, .pad = 0};
  call(DRM_IOCTL_I915_GEM_CREATE, &request, "allocate the GPU's memory");
  return place(std::make_shared<Object>(*this, request.handle, request.size), std::nullopt);
}

ObjectRef Gpu::wrap(void* pages, uint64_t size, bool at_host_address) {
  drm_i915_gem_userptr request{
      .user_ptr = reinterpret_cast<uintptr_t>(pages), .user_size = size, .flags = 0, .handle = 0};
  if (try_call(DRM_IOCTL_I915_GEM_USERPTR, &request) != 0) return nullptr;
  auto object = std::make_shared<Object>(*this, request.handle, size);
  // The kernel looks at the pages only on first use. Read-only or device memory would fail a whole batch then.
  drm_i915_gem_set_domain probe{request.handle, I915_GEM_DOMAIN_CPU, 0};
  if (try_call(DRM_IOCTL_I915_GEM_SET_DOMAIN, &probe) != 0) return nullptr;
  return place(std::move(object), at_host_address ? std::optional<uint64_t>(request.user_ptr) : std::nullopt);
}

ObjectRef Gpu::import(int descriptor) {
  for (;; sched_yield()) {
    const std::lock_guard lock(mutex_);
    drm_prime_handle request{.handle = 0, .flags = 0, .fd = descriptor};
    if (try_call(DRM_IOCTL_PRIME_FD_TO_HANDLE, &request) != 0) return nullptr;
    const auto [entry, fresh] = imports_.try_emplace(request.handle);
    if (ObjectRef known = entry->second.lock()) return known;
    if (!fresh) continue;  // Another thread is about to close this handle.
    auto object = std::make_shared<Object>(*this, request.handle, round_up(lseek(descriptor, 0, SEEK_END), page_size));
    entry->second = object;
    return place(std::move(object), std::nullopt);
  }
}

/// An empty batch makes the kernel choose. It holds the earlier anchors too, so that no two ever want the same place.
void Gpu::anchor(const ObjectRef& object) {
  if (pins()) return;
  constexpr uint64_t MI_BATCH_BUFFER_END = 0x05000000;
  const ObjectRef batch = create(page_size);
  batch->write(0, std::as_bytes(std::span(&MI_BATCH_BUFFER_END, 1)));

  const std::lock_guard lock(mutex_);
  std::erase_if(anchors_, [](const std::weak_ptr<Object>& anchor) { return anchor.expired(); });
  std::vector<ObjectRef> held{object};
  for (const std::weak_ptr<Object>& anchor : anchors_) {
    if (ObjectRef alive = anchor.lock()) held.push_back(std::move(alive));
  }
  held.push_back(batch);
  std::vector<drm_i915_gem_exec_object2> entries(held.size());
  for (size_t i = 0; i < held.size(); ++i) {
    entries[i].handle = held[i]->handle();
    entries[i].offset = held[i]->address();
    entries[i].flags = held[i]->anchored_ && can_pin_ ? EXEC_OBJECT_PINNED : 0;
  }
  drm_i915_gem_execbuffer2 request{};
  request.buffers_ptr = reinterpret_cast<uintptr_t>(entries.data());
  request.buffer_count = entries.size();
  request.batch_len = sizeof MI_BATCH_BUFFER_END;
  request.flags = I915_EXEC_RENDER;
  call(DRM_IOCTL_I915_GEM_EXECBUFFER2, &request, "find an address for the program's variables");
  object->moved_to(entries[0].offset);
  object->anchored_ = true;
  anchors_.push_back(object);
}

}  // namespace cruller::drm
