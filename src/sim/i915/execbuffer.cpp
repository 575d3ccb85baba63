#include <algorithm>
#include <cerrno>

#include "sim/i915/command_parser.h"
#include "sim/i915/node.h"

namespace cruller::sim {
namespace {

/// Why i915 would fail the ioctl.
class Refusal : public Error {
 public:
  template <class... Parts>
  explicit Refusal(int code, const Parts&... parts) : Error("", parts...), code(code) {}
  int code;
};

constexpr uint64_t first_free_address = 1 << 20;

}  // namespace

uint64_t Node::free_address(uint64_t size, uint64_t alignment) const {
  std::map<uint64_t, uint64_t> used;
  for (const auto& [handle, object] : objects_) {
    if (object.address != 0) used[object.address] = object.pages->size;
  }
  uint64_t address = align_up(first_free_address, alignment);
  for (const auto& [start, length] : used) {
    if (address + size <= start) break;
    address = std::max(address, align_up(start + length + page_size, alignment));  // A gap catches overruns.
  }
  if (address + size > std::min<uint64_t>(chip_.address_space_size, 1ULL << 32))
    throw Refusal(ENOSPC, "the address space is full");
  return address;
}

void Node::bind_objects(std::span<drm_i915_gem_exec_object2> entries, Memory& memory) {
  for (drm_i915_gem_exec_object2& entry : entries) {
    Object* object = find_object(entry.handle);
    if (!object) throw Refusal(ENOENT, "no object has handle ", entry.handle);
    if (entry.flags & EXEC_OBJECT_PINNED) {
      const uint64_t address = entry.offset & low_mask(48);
      if (address == object->address && address != 0) continue;
      const uint64_t limit = entry.flags & EXEC_OBJECT_SUPPORTS_48B_ADDRESS ? 1ULL << 48 : 1ULL << 32;
      if (chip_.version < 80 && address < first_free_address)
        throw Refusal(ENOSPC, "Gen7 shares one address space among all processes, and the display has ", hex(address));
      if (address % page_size != 0 || static_cast<uint64_t>(sign_extend(address, 48)) != entry.offset ||
          address + object->pages->size > std::min(limit, chip_.address_space_size)) {
        throw Refusal(EINVAL, "object ", entry.handle, " cannot be pinned at ", hex(entry.offset));
      }
      for (auto& [handle, other] : objects_) {
        if (other.address < address + object->pages->size && address < other.address + other.pages->size)
          other.address = 0;
      }
      object->address = address;
    }
  }
  for (drm_i915_gem_exec_object2& entry : entries) {
    Object* object = find_object(entry.handle);
    // On Gen7 another process may have had the place since the last batch.
    if (!(entry.flags & EXEC_OBJECT_PINNED) && (object->address == 0 || chip_.version < 80))
      object->address = free_address(object->pages->size, std::max<uint64_t>(entry.alignment, page_size));
    if (!memory.bind(object->address, object->pages->size, object->pages->host, object->read_only,
                     object->pages->swizzled)) {
      throw Refusal(EINVAL, "object ", entry.handle, " is listed twice, or overlaps another");
    }
    entry.offset = sign_extend(object->address, 48);
    object->pages->is_blank = false;
    object->pages->settle();
  }
}

void Node::relocate(std::span<drm_i915_gem_exec_object2> entries, bool by_index) {
  const unsigned size = chip_.version >= 80 ? 8 : 4;
  for (const drm_i915_gem_exec_object2& entry : entries) {
    const Object& object = objects_[entry.handle];
    for (auto& relocation : user_array<drm_i915_gem_relocation_entry>(entry.relocs_ptr, entry.relocation_count)) {
      const auto target =
          by_index ? entries.begin() + std::min<size_t>(relocation.target_handle, entries.size())
                   : std::ranges::find(entries, relocation.target_handle, &drm_i915_gem_exec_object2::handle);
      if (target == entries.end()) throw Refusal(ENOENT, "a relocation's target is not among the batch's objects");
      if (relocation.offset % 4 != 0 || relocation.offset + size > object.pages->size) {
        throw Refusal(EINVAL, "a relocation is not aligned, or lies outside its object");
      }
      if (relocation.presumed_offset == target->offset) continue;
      const uint64_t value = target->offset + static_cast<int32_t>(relocation.delta);
      std::memcpy(object.pages->host + relocation.offset, &value, size);
      relocation.presumed_offset = target->offset;
    }
  }
}

int Node::execute(drm_i915_gem_execbuffer2& request) {
  const auto entries = user_array<drm_i915_gem_exec_object2>(request.buffers_ptr, request.buffer_count);
  const auto fences = user_array<drm_i915_gem_exec_fence>(
      request.cliprects_ptr, request.flags & I915_EXEC_FENCE_ARRAY ? request.num_cliprects : 0);
  const auto found = contexts_.find(i915_execbuffer2_get_context_id(request));
  if (found == contexts_.end()) return ENOENT;
  Context& context = found->second;
  if (context.banned) return EIO;

  Memory memory(!chance_.is_orderly());
  uint64_t start = 0;
  try {
    if (entries.empty() || (request.flags & I915_EXEC_RING_MASK) > I915_EXEC_RENDER ||
        request.flags & (I915_EXEC_FENCE_IN | I915_EXEC_FENCE_OUT)) {
      throw Refusal(EINVAL, "the simulator runs a batch on the render engine, with no fence files");
    }
    for (const drm_i915_gem_exec_fence& fence : fences) {
      if (!syncs_.contains(fence.handle)) throw Refusal(ENOENT, "no sync object has handle ", fence.handle);
    }
    bind_objects(entries, memory);
    relocate(entries, request.flags & I915_EXEC_HANDLE_LUT);
    const Object& batch = objects_[(request.flags & I915_EXEC_BATCH_FIRST ? entries.front() : entries.back()).handle];
    if ((request.batch_start_offset | request.batch_len) % 8 != 0 ||
        uint64_t{request.batch_start_offset} + request.batch_len > batch.pages->size) {
      throw Refusal(EINVAL, "the batch's start or length is not aligned, or lies outside its object");
    }
    start = batch.address + request.batch_start_offset;
    const size_t length = request.batch_len ? request.batch_len : batch.pages->size - request.batch_start_offset;
    if (chip_.version < 80) parse_gen7_batch(chip_, {batch.pages->host + request.batch_start_offset, length});
  } catch (const Refusal& refusal) {
    last_fault_ = refusal.what();
    return refusal.code;
  } catch (const Fault& fault) {
    last_fault_ = fault.what();
    return EACCES;
  }

  ++counters_.batches;
  try {
    if (hang_injected_) throw Fault("an injected hang");
    Watchdog watchdog(chip_, counters_);
    run_batch({chip_, context.state, memory, counters_, tracer_, conditions_, chance_, watchdog}, start);
  } catch (const Fault& fault) {
    last_fault_ = fault.what();
    blame(context);
  }
  for (const drm_i915_gem_exec_object2& entry : entries) settle_object(entry.handle);
  for (const drm_i915_gem_exec_fence& fence : fences) {
    if (fence.flags & I915_EXEC_FENCE_SIGNAL) syncs_[fence.handle] = true;
  }
  return 0;
}

}  // namespace cruller::sim
