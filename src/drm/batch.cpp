#include "drm/batch.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "runtime/arithmetic.h"
#include "runtime/opencl.h"
#include "runtime/system.h"

namespace cruller::drm {
namespace {

drm_i915_gem_relocation_entry relocation(uint32_t place, const Object& target, uint32_t delta, uint64_t presumed) {
  return {target.handle(), delta, place, presumed, I915_GEM_DOMAIN_RENDER, 0};
}

}  // namespace

uint32_t Heap::add(size_t size, size_t alignment) {
  const size_t offset = round_up(4 * words_.size(), alignment);
  require(offset + size <= capacity_, CL_OUT_OF_RESOURCES, "the launch's state does not fit in a batch");
  words_.resize(divide_up(offset + size, 4));
  return offset;
}

void Heap::point(uint32_t offset, const Address& target) {
  uint32_t& value = word(offset);
  value += target.offset;
  if (!target.object) return;
  batch_.use(target.object);
  const uint64_t presumed = target.object->address();
  if (!batch_.gpu_.pins()) relocations_.push_back(relocation(offset, *target.object, value, presumed));
  value += presumed;
}

Packet& Packet::set(Field field, uint64_t value) {
  if (dword_of(field) < 0) return *this;
  require(value >> field.width == 0, CL_OUT_OF_RESOURCES, "the GPU has only ", int{field.width}, " bits for the value ",
          value);
  heap_.word(offset_ + 4 * dword_of(field)) |= value << field.low_bit;
  return *this;
}

Packet& Packet::point(Field field, const Address& target) {
  if (dword_of(field) >= 0) heap_.point(offset_ + 4 * dword_of(field), target);
  return *this;
}

void Batch::open() {
  if (!status_) status_ = gpu_.create(page_size);
  for (Heap* heap : {&commands, &surfaces, &dynamic}) {
    if (!heap->object_) heap->object_ = gpu_.create(heap->capacity_);
  }
  for (const Heap* heap : {&commands, &surfaces, &dynamic}) use(heap->object_);
  ++stamp_;
  reading_count_ = 0;
}

void Batch::use(const ObjectRef& object, std::span<const std::pair<uint32_t, uint32_t>> fixups) {
  Used& used = objects_.try_emplace(object->handle(), Used{object}).first->second;
  if (gpu_.pins() || !used.relocations.empty()) return;
  // No address is presumed, as another queue's batch may have patched these since.
  for (const auto& [place, value] : fixups) used.relocations.push_back(relocation(place, *object, value, ~uint64_t{0}));
}

void Batch::discard() {
  objects_.clear();
  for (Heap* heap : {&commands, &surfaces, &dynamic}) {
    heap->words_.clear();
    heap->relocations_.clear();
  }
}

void Batch::run(int64_t limit_ns) {
  try {
    if (!context_) open_context();
    submit();
    wait(limit_ns);
  } catch (...) {
    // The kernel soon bans a context that hangs again, and a batch that never ended may still be using the heaps.
    close_context();
    discard();
    status_ = commands.object_ = surfaces.object_ = dynamic.object_ = nullptr;
    throw;
  }
  discard();
}

void Batch::submit() {
  commands.add(0, 8);
  for (Heap* heap : {&commands, &surfaces, &dynamic}) {
    heap->object_->write(0, std::as_bytes(std::span(heap->words_)));
    objects_.at(heap->object_->handle()).relocations.swap(heap->relocations_);
  }
  std::vector<drm_i915_gem_exec_object2> entries;
  for (const auto& [handle, used] : objects_) {
    drm_i915_gem_exec_object2& entry = entries.emplace_back();
    entry.handle = handle;
    entry.offset = used.object->address();
    entry.relocation_count = used.relocations.size();
    entry.relocs_ptr = reinterpret_cast<uintptr_t>(used.relocations.data());
    entry.flags = gpu_.pins() || (used.object->is_anchored() && gpu_.can_pin()) ? EXEC_OBJECT_PINNED : 0;
  }
  std::iter_swap(std::ranges::find(entries, commands.object_->handle(), &drm_i915_gem_exec_object2::handle),
                 entries.end() - 1);
  // So that the kernel orders other users of a shared buffer after this batch, and flushes before a read.
  for (auto& entry : std::span(entries).first(entries.size() - 1)) entry.flags |= EXEC_OBJECT_WRITE;

  drm_i915_gem_execbuffer2 request{};
  request.buffers_ptr = reinterpret_cast<uintptr_t>(entries.data());
  request.buffer_count = entries.size();
  request.batch_len = 4 * commands.words_.size();
  request.flags = I915_EXEC_RENDER | (gpu_.pins() ? I915_EXEC_NO_RELOC : 0);
  i915_execbuffer2_set_context_id(request, *context_);
  if (const int error = gpu_.try_call(DRM_IOCTL_I915_GEM_EXECBUFFER2, &request)) {
    const bool explained = error != ENOMEM && error != EIO && gpu_.node().simulated();
    fail(CL_OUT_OF_RESOURCES,
         "cannot submit a batch to the GPU: ", explained ? gpu_.node().last_fault() : std::strerror(error));
  }
  for (const auto& entry : entries) {
    Object& object = *objects_.at(entry.handle).object;
    require(!object.is_anchored() || object.address() == entry.offset, CL_OUT_OF_RESOURCES,
            "the kernel has moved the program's variables, which only Linux 4.5 or later can prevent");
    object.moved_to(entry.offset);
  }
}

void Batch::wait(int64_t limit_ns) {
  drm_i915_gem_wait request{status_->handle(), 0, limit_ns};
  // After any other failure the read below does the waiting.
  const int error = gpu_.try_call(DRM_IOCTL_I915_GEM_WAIT, &request);
  if (error == ETIME) throw Hang(CL_OUT_OF_RESOURCES, "the GPU did not finish within ", limit_ns / 1'000'000, " ms");

  // The kernel signals a batch that it has reset as if it had ended. Only the stamp tells them apart.
  readings_.resize(readings_offset / 4 + reading_count_);
  status_->read(0, std::as_writable_bytes(std::span(readings_)));
  if (readings_[0] == stamp_) return void(readings_.erase(readings_.begin(), readings_.begin() + readings_offset / 4));
  drm_i915_reset_stats resets{};
  resets.ctx_id = *context_;
  const bool innocent = gpu_.try_call(DRM_IOCTL_I915_GET_RESET_STATS, &resets) == 0 && resets.batch_active == 0;
  require(!innocent, CL_OUT_OF_RESOURCES, "the GPU was reset for another program's hang, and the batch was lost");
  const std::string fault = gpu_.node().last_fault();
  gpu_.note_hang();
  throw Hang(CL_OUT_OF_RESOURCES,
             "the GPU hung and was reset: ", fault.empty() ? "one work-group may have run for too long" : fault);
}

void Batch::open_context() {
  drm_i915_gem_context_create request{};
  require(!gpu_.is_banned(), CL_DEVICE_NOT_AVAILABLE,
          "after repeated hangs, i915 lets this process use the GPU no more; clGetDeviceIDs now gives the CPU device");
  gpu_.call(DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &request, "make a GPU context");
  context_ = request.ctx_id;
  // Where the kernel can, closing the context stops its work. It stays recoverable: otherwise each hang would ban it,
  // and three bans end a process's use of the GPU. Nothing is replayed, since one batch is in flight at a time.
  drm_i915_gem_context_param off{
      .ctx_id = request.ctx_id, .size = 0, .param = I915_CONTEXT_PARAM_PERSISTENCE, .value = 0};
  gpu_.try_call(DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &off);
}

void Batch::close_context() {
  if (!context_) return;
  drm_i915_gem_context_destroy request{*std::exchange(context_, std::nullopt), 0};
  gpu_.insist(DRM_IOCTL_I915_GEM_CONTEXT_DESTROY, &request);
}

}  // namespace cruller::drm
