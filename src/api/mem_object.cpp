#include "api/mem_object.h"

#include <bit>

#include "api/va_surface.h"

namespace cruller::api {

MemObject::~MemObject() {
  free_storage();
  farewells.run();
}

void MemObject::check_host_access(bool reads, bool writes) const {
  require(!reads || !(flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the memory object's flags do not let the host read it");
  require(!writes || !(flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the memory object's flags do not let the host write it");
  require(!writes || !storage().traits().read_only, CL_INVALID_OPERATION, read_only_file);
}

const VaPlane& MemObject::va_plane() const {
  require(origin_.va_plane != nullptr, CL_INVALID_VA_API_MEDIA_SURFACE_INTEL,
          "the memory object was not made from a VA surface");
  return *origin_.va_plane;
}

void MemObject::check_acquired() const {
  require(!origin_.va_plane || origin_.va_plane->acquired, CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL,
          "the VA surface has not been acquired");
}

cl_uint MemObject::map_count() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

void MemObject::add_mapping(const Mapping& mapping) {
  const std::lock_guard lock(mutex_);
  mappings_.emplace(mapping.offset, mapping);
  if (mapping.writes) written_.emplace(mapping.offset, mapping.size);
}

MemObject::Mapping MemObject::take_mapping(const void* address) {
  const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(host_address());
  const std::lock_guard lock(mutex_);
  const auto oldest = mappings_.lower_bound(offset);
  require(oldest != mappings_.end() && oldest->first == offset, CL_INVALID_VALUE,
          "the pointer is not one of this memory object's mappings");
  Mapping taken = oldest->second;
  mappings_.erase(oldest);
  if (taken.writes) written_.erase(written_.find({offset, taken.size}));
  // The host cannot say which of the mappings at one address it means.
  const auto longest = std::make_reverse_iterator(written_.upper_bound({offset, SIZE_MAX}));
  if (longest != written_.rend() && longest->first == offset)
    taken = {offset, std::max(taken.size, longest->second), true};
  return taken;
}

Answer MemObject::query(cl_mem_info name) const {
  switch (name) {
    case CL_MEM_TYPE: return origin_.type;
    case CL_MEM_FLAGS: return origin_.flags;
    case CL_MEM_SIZE: return size();
    case CL_MEM_HOST_PTR: return origin_.host_pointer;
    case CL_MEM_REFERENCE_COUNT: return host_references();
    case CL_MEM_CONTEXT: return cl_context{&context()};
    case CL_MEM_ASSOCIATED_MEMOBJECT: return cl_mem{origin_.source};
    case CL_MEM_OFFSET: return image() ? 0 : origin_.source_offset;
    case CL_MEM_USES_SVM_POINTER: return storage().traits().shared;
    case CL_MEM_PROPERTIES: return origin_.properties;
    case CL_MEM_MAP_COUNT: return map_count();
    case CL_MEM_VA_API_MEDIA_SURFACE_INTEL: return va_plane().given;
    default: unknown_query(name);
  }
}

MemObject& checked_buffer(const Context& context, cl_mem handle) {
  MemObject& object = checked_in(context, handle);
  require(object.origin().type == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
  return object;
}

MemObject& checked_image(const Context& context, cl_mem handle) {
  MemObject& object = checked_in(context, handle);
  require(object.image(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  return object;
}

void check_mem_flags(cl_mem_flags flags) {
  constexpr cl_mem_flags known = kernel_access_flags | host_access_flags | host_pointer_flags |
                                 CL_MEM_KERNEL_READ_AND_WRITE | CL_MEM_PINNABLE |
                                 CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL;
  require((flags & ~known) == 0, CL_INVALID_VALUE, "unknown memory flags ", flags & ~known);
  require(std::popcount(flags & kernel_access_flags) <= 1, CL_INVALID_VALUE, "the flags for kernels' access conflict");
  require(std::popcount(flags & host_access_flags) <= 1, CL_INVALID_VALUE, "the flags for the host's access conflict");
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & host_pointer_flags) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR goes with neither CL_MEM_ALLOC_HOST_PTR nor CL_MEM_COPY_HOST_PTR");
}

MemObject::Origin checked_origin(cl_mem_object_type type, cl_mem_flags flags, void* host_pointer) {
  check_mem_flags(flags);
  const bool needs_pointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  require(needs_pointer == (host_pointer != nullptr), CL_INVALID_HOST_PTR,
          needs_pointer ? "the flags need a host pointer"
                        : "a host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
  return {type, flags == 0 ? CL_MEM_READ_WRITE : flags, flags & CL_MEM_USE_HOST_PTR ? host_pointer : nullptr};
}

MemObject::Origin checked_view_origin(cl_mem_object_type type, cl_mem_flags flags, MemObject& source, size_t offset) {
  check_mem_flags(flags);
  require(!(flags & host_pointer_flags), CL_INVALID_VALUE,
          "a view of a memory object takes no flags for a host pointer");
  const cl_mem_flags given = source.flags();
  const auto inherit = [&](cl_mem_flags group, cl_mem_flags everything, cl_mem_flags nothing) {
    const cl_mem_flags own = flags & group;
    const cl_mem_flags limit = given & group;
    require(own == 0 || own == nothing || own == limit || limit == 0 || limit == everything ||
                (given & CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL),
            CL_INVALID_VALUE, "a view cannot have access that its memory object lacks");
    if (own == 0) flags |= limit;
  };
  inherit(kernel_access_flags, CL_MEM_READ_WRITE, CL_MEM_NO_ACCESS_INTEL);
  inherit(host_access_flags, 0, CL_MEM_HOST_NO_ACCESS);
  return {.type = type,
          .flags = flags | (given & host_pointer_flags),
          .host_pointer = source.origin().host_pointer ? source.host_address() + offset : nullptr,
          .source = &source,
          .source_offset = offset};
}

Ref<MemObject> make_mem_object(Context& context, MemObject::Origin origin, size_t size,
                               const std::optional<ImageLayout>& image, bool blank) {
  void* const pointer = origin.host_pointer;
  if (!pointer) {
    const Placement placement = context.placement();
    Storage::Traits traits{image, blank, placement != Placement::anywhere, (origin.flags & CL_MEM_HOST_NO_ACCESS) != 0};
    auto [memory, has_leftovers] =
        blank && !image ? reuse_host_memory(size, placement) : ReusedMemory{allocate_host_memory(size, placement)};
    traits.leftovers = has_leftovers;
    return make_ref<MemObject>(context, std::move(origin), std::move(memory), size, traits);
  }
  if (const Place shared = context.find_shared(pointer); shared.memory && shared.offset < shared.memory->size()) {
    require(size <= shared.memory->size() - shared.offset, CL_INVALID_BUFFER_SIZE,
            "it runs past the shared allocation");
    return make_ref<MemObject>(context, std::move(origin), *shared.memory, shared.offset, size, image);
  }
  return make_ref<MemObject>(context, std::move(origin), borrow_host_memory(pointer), size, Storage::Traits{image});
}

extern "C" {

cl_int clRetainMemObject(cl_mem object) { return retain(object); }
cl_int clReleaseMemObject(cl_mem object) { return release(object); }

cl_int clGetMemObjectInfo(cl_mem object, cl_mem_info name, size_t room, void* out, size_t* size) {
  return guarded(object, [&] { checked(object).query(name).deliver(room, out, size); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem object, void (*callback)(cl_mem, void*), void* user_data) {
  return guarded(object, [&] { checked(object).farewells.add(callback, object, user_data); });
}

}  // extern "C"
}  // namespace cruller::api
