#include "api/external_memory.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace cruller::api {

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

Ref<MemObject> import_mem_object(Context& context, MemObject::Origin origin, int descriptor, size_t offset, size_t size,
                                 const std::optional<ImageLayout>& image, cl_int too_small) {
  require(!(origin.flags & host_pointer_flags), CL_INVALID_VALUE, "external memory takes no flags for a host pointer");
  struct stat status{};
  if (fstat(descriptor, &status) != 0)
    fail(CL_INVALID_VALUE, "cannot use file descriptor ", descriptor, ": ", std::strerror(errno));
  // Before Linux 5.3 a dma-buf tells its size only to lseek.
  const size_t available = status.st_size > 0 ? status.st_size : std::max<off_t>(lseek(descriptor, 0, SEEK_END), 0);
  const size_t end = saturating_add(offset, size);
  require(end <= available, too_small, "file descriptor ", descriptor, " has ", available, " bytes, and ", end,
          " are needed");

  HostMemory host = map_host_memory(descriptor, end);
  const int own = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (own < 0) fail(CL_OUT_OF_RESOURCES, "cannot keep file descriptor ", descriptor, ": ", std::strerror(errno));
  const auto whole = make_ref<Memory>(std::move(host), end, Storage::Traits{.padded = true, .descriptor = own});
  return make_ref<MemObject>(context, std::move(origin), *whole, offset, size, image);
}

}  // namespace cruller::api
