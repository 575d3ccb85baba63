// Memory that is shared through a file descriptor: cl_khr_external_memory_dma_buf, and Beignet's calls of that kind.
#pragma once

#include "api/mem_object.h"

namespace cruller::api {

/// The properties of clCreateBufferWithProperties and clCreateImageWithProperties.
struct MemProperties {
  MemProperties(const Context& context, const cl_mem_properties* list);

  std::vector<cl_mem_properties> words;
  std::optional<int> descriptor;
};

size_t size_of_file(int descriptor);
/// Another descriptor for the same file.
int duplicate_descriptor(int descriptor);

/// An object of `size` bytes from `offset` in a dma-buf, or in any file that can be mapped. The descriptor stays the
/// caller's. `too_small` is the code for a file that ends too soon.
Ref<MemObject> import_mem_object(Context& context, MemObject::Origin origin, int descriptor, size_t offset, size_t size,
                                 const std::optional<ImageLayout>& image, cl_int too_small);
/// A new descriptor that shares the object's bytes from its start.
int export_mem_object(MemObject& object);

/// Another user of an imported object may have written it, or is about to read it.
void acquire_imported(MemObject& object);
void release_imported(MemObject& object);

}  // namespace cruller::api
