#include "api/external_memory.h"

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "api/cl_queue.h"
#include "common/files.h"
#include "runtime/system.h"

namespace cruller::api {
namespace {

/// Pages that other processes can map: a dma-buf, which devices can import too, if this user may make one.
Descriptor make_shareable_file(size_t size) {
  Descriptor file(memfd_create("cruller", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    fail(CL_OUT_OF_RESOURCES, "cannot make memory to share: ", system_cause());
  }
  const Descriptor maker(open("/dev/udmabuf", O_RDWR | O_CLOEXEC));
  udmabuf_create request{static_cast<uint32_t>(file.get()), UDMABUF_FLAGS_CLOEXEC, 0, size};
  Descriptor dma_buf(maker ? ioctl(maker.get(), UDMABUF_CREATE, &request) : -1);
  return std::move(dma_buf ? dma_buf : file);
}

void pass_imported(cl_command_queue handle, cl_command_type type, void (*pass)(MemObject&), cl_uint count,
                   const cl_mem* memories, const Sync& sync) {
  ClQueue& queue = checked(handle);
  std::vector<Ref<MemObject>> objects;
  for (cl_mem memory : checked_list(count, memories, "memory objects")) {
    const Storage::Traits& traits = objects.emplace_back(&checked_in(queue.context(), memory))->storage().traits();
    require(traits.descriptor >= 0 && !traits.y_tiled, CL_INVALID_MEM_OBJECT,
            "the memory object is not external memory");
  }
  const auto task = [objects, pass] {
    for (const Ref<MemObject>& object : objects) pass(*object);
  };
  queue.enqueue(type, HostTask(task), sync);
}

/// An object that nothing here writes need not wait for its other readers, such as a display.
void sync_imported(const MemObject& object, uint64_t edge) {
  const Storage::Traits& traits = object.storage().traits();
  const bool host_writes = !traits.read_only && !(object.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
  sync_dma_buf(traits.descriptor, edge, host_writes || !(object.flags() & CL_MEM_READ_ONLY));
}

}  // namespace

MemProperties::MemProperties(const Context& context, const cl_mem_properties* list) {
  if (!list) return;
  const cl_mem_properties* at = list;
  for (bool listed_devices = false; *at != 0; ++at) {
    if (*at == CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR && !descriptor) {
      descriptor = static_cast<int>(*++at);
    } else if (*at == CL_DEVICE_HANDLE_LIST_KHR && !std::exchange(listed_devices, true)) {
      while (*++at != CL_DEVICE_HANDLE_LIST_END_KHR) context.device(reinterpret_cast<cl_device_id>(*at));
    } else {
      fail(CL_INVALID_PROPERTY, "memory property ", *at, " is unknown or given twice");
    }
  }
  require(descriptor || at == list, CL_INVALID_PROPERTY, "a list of devices needs an external memory handle");
  words.assign(list, at + 1);
}

size_t size_of_file(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0)
    fail(CL_INVALID_VALUE, "cannot use file descriptor ", descriptor, ": ", system_cause());
  // Before Linux 5.3 a dma-buf tells its size only to lseek.
  return status.st_size > 0 ? status.st_size : std::max<off_t>(lseek(descriptor, 0, SEEK_END), 0);
}

int duplicate_descriptor(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) fail(CL_OUT_OF_RESOURCES, "cannot duplicate file descriptor ", descriptor, ": ", system_cause());
  return copy;
}

Ref<MemObject> import_mem_object(Context& context, MemObject::Origin origin, int descriptor, size_t offset, size_t size,
                                 const std::optional<ImageLayout>& image, cl_int too_small) {
  require(!(origin.flags & host_pointer_flags), CL_INVALID_VALUE, "external memory takes no flags for a host pointer");
  const size_t available = size_of_file(descriptor);
  const size_t end = saturating_add(offset, size);
  require(end <= available, too_small, "file descriptor ", descriptor, " has ", available, " bytes, and ", end,
          " are needed");
  context.check_allocation(size, too_small);
  const bool read_only = !is_writable_file(descriptor);
  require(!read_only || !(origin.flags & CL_MEM_WRITE_ONLY) || context.most(&DeviceLimits::imports_dma_bufs),
          CL_INVALID_VALUE, read_only_file);
  const HostMemory whole = map_host_memory(descriptor, end);
  const Storage::Traits traits{.image = image,
                               .padded = true,
                               .descriptor = duplicate_descriptor(descriptor),
                               .descriptor_offset = offset,
                               .read_only = read_only};
  return make_ref<MemObject>(context, std::move(origin), HostMemory(whole, whole.get() + offset), size, traits);
}

int export_mem_object(MemObject& object) {
  Storage& storage = object.storage();
  require(object.offset() == 0 && storage.traits().descriptor_offset == 0, CL_INVALID_OPERATION,
          "the object does not start its memory");
  drain_queues();
  if (storage.traits().descriptor < 0) {
    require(!object.origin().host_pointer, CL_INVALID_OPERATION, "the host's own memory cannot be exported");
    require(object.map_count() == 0, CL_INVALID_OPERATION,
            "a memory object cannot be exported for the first time while it is mapped");
    const Descriptor file = make_shareable_file(round_up(storage.size(), host_page_size()));
    HostMemory pages = map_host_memory(file.get(), storage.size());
    storage.on_host({0, storage.size()}, Use::update);
    storage.move_to_file(std::move(pages), duplicate_descriptor(file.get()));
  }
  return duplicate_descriptor(storage.traits().descriptor);
}

void acquire_imported(MemObject& object) {
  sync_imported(object, DMA_BUF_SYNC_START);
  object.storage().acquired = true;
  object.on_host(Use::overwrite);
}

void release_imported(MemObject& object) {
  object.on_host(Use::read);
  object.storage().acquired = false;
  sync_imported(object, DMA_BUF_SYNC_END);
}

extern "C" {

cl_int clEnqueueAcquireExternalMemObjectsKHR(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                             cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    pass_imported(queue, CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, acquire_imported, count, objects,
                  {wait_count, waits, event});
  });
}

cl_int clEnqueueReleaseExternalMemObjectsKHR(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                             cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    pass_imported(queue, CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR, release_imported, count, objects,
                  {wait_count, waits, event});
  });
}

}  // extern "C"
}  // namespace cruller::api
