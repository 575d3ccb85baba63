#pragma once

#include <map>
#include <set>

#include "api/context.h"

namespace cruller::api {

inline constexpr cl_mem_flags kernel_access_flags =
    CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_NO_ACCESS_INTEL;
inline constexpr cl_mem_flags host_access_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

inline constexpr const char* read_only_file =
    "the memory cannot be written, since its file descriptor is read-only; export it with O_RDWR";

class GlObject;
struct VaPlane;

class MemObject : public Memory, public _cl_mem {
 public:
  /// How the host made it.
  struct Origin {
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    void* host_pointer = nullptr;  ///< With CL_MEM_USE_HOST_PTR.
    std::vector<cl_mem_properties> properties{};
    MemObject* source = nullptr;  ///< The object that it is a view of.
    size_t source_offset = 0;
    size_t chroma_offset = 0;  ///< Of an NV12 image's second plane.
    cl_uint packet_size = 0;
    cl_uint packet_count = 0;
    std::shared_ptr<VaPlane> va_plane{};
    std::shared_ptr<GlObject> gl_object{};
  };

  MemObject(Context& context, Origin origin, HostMemory host, size_t size, const Storage::Traits& traits)
      : Memory(std::move(host), size, traits), _cl_mem(&context), origin_(std::move(origin)) {
    check_size();
  }
  MemObject(Context& context, Origin origin, Memory& parent, size_t offset, size_t size,
            const std::optional<ImageLayout>& image)
      : Memory(parent, offset, size, image), _cl_mem(&context), origin_(std::move(origin)) {
    check_size();
  }
  ~MemObject() override;

  const Origin& origin() const { return origin_; }
  cl_mem_flags flags() const { return origin_.flags; }
  void check_host_access(bool reads, bool writes) const;
  /// Throws if the object is a VA surface that commands may not use now.
  void check_acquired() const;
  Answer query(cl_mem_info name) const;
  Answer query_image(cl_image_info name) const;

  /// A range of the object that the host has mapped.
  struct Mapping {
    size_t offset;
    size_t size;
    bool writes;
  };
  void add_mapping(const Mapping& mapping);
  cl_uint map_count() const;
  /// Throws if no mapping starts at this address.
  Mapping take_mapping(const void* address);

  Farewells farewells;

 private:
  const VaPlane& va_plane() const;
  void check_size() const {
    require(origin_.type == CL_MEM_OBJECT_BUFFER || size() <= largest_allocation, CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "only a buffer may have more than ", largest_allocation, " bytes");
  }

  Origin origin_;
  mutable std::mutex mutex_;
  std::multimap<size_t, Mapping> mappings_;           ///< By offset.
  std::multiset<std::pair<size_t, size_t>> written_;  ///< The offsets and sizes of those that the host may write.
};

MemObject& checked_buffer(const Context& context, cl_mem handle);
MemObject& checked_image(const Context& context, cl_mem handle);

void check_mem_flags(cl_mem_flags flags);
/// Also checks that the host's pointer is given exactly when the flags need one.
MemObject::Origin checked_origin(cl_mem_object_type type, cl_mem_flags flags, void* host_pointer);
/// The same for a view at `offset` in `source`, from which it takes the flags that it leaves open.
MemObject::Origin checked_view_origin(cl_mem_object_type type, cl_mem_flags flags, MemObject& source, size_t offset);

/// An object with memory of its own, or the host's if the origin has a pointer.
Ref<MemObject> make_mem_object(Context& context, MemObject::Origin origin, size_t size,
                               const std::optional<ImageLayout>& image, bool blank);

}  // namespace cruller::api
