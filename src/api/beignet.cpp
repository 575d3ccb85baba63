// The calls of CL/cl_intel.h.
#include <sys/mman.h>

#include "api/device_search.h"
#include "api/external_memory.h"
#include "api/image.h"
#include "api/program.h"
#include "common/limits.h"
#include "common/settings.h"
#include "drm/flink.h"
#include "runtime/queue.h"

namespace cruller::api {
namespace {

Descriptor open_by_name([[maybe_unused]] unsigned name) {
  if constexpr (with_gen) return drm::open_named_buffer(name);
  fail(CL_INVALID_OPERATION, "libva's buffer names need the Gen device, and ", left_out);
}

Ref<MemObject> import_buffer(Context& context, int descriptor, size_t size) {
  context.check_allocation(size, CL_INVALID_BUFFER_SIZE);
  return import_mem_object(context, {.flags = CL_MEM_READ_WRITE}, descriptor, 0, size, std::nullopt,
                           CL_INVALID_BUFFER_SIZE);
}

/// Of cl_libva_image or cl_import_image_info_intel.
template <class Info>
Ref<MemObject> import_image(Context& context, int descriptor, const Info& info) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, info.width, info.height, 0, 0, info.row_pitch, 0, 0, 0, {}};
  const ImageLayout layout = checked_layout(context, &info.fmt, &description);
  return import_mem_object(context,
                           {.type = layout.type, .flags = CL_MEM_READ_WRITE, .chroma_offset = layout.slice_pitch},
                           descriptor, info.offset, image_extent(layout), layout, CL_INVALID_IMAGE_SIZE);
}

}  // namespace

extern "C" {

cl_int clReportUnfreedIntel() {
  size_t count = 0;
  guarded(nullptr, [&] {
    for (const HandleKind* kind : Handle::unreleased()) {
      log_line("api", concat("not released: ", kind->name));
      ++count;
    }
  });
  return static_cast<cl_int>(count);
}

void* clMapBufferIntel(cl_mem handle, cl_int* code) {
  return returning(handle, code, [&]() -> void* {
    MemObject& object = checked(handle);
    drain_queues();
    object.add_mapping({0, object.size(), true});
    return object.on_host(Use::read);
  });
}
void* clMapBufferGTTIntel(cl_mem object, cl_int* code) { return clMapBufferIntel(object, code); }
void* clIntelMapBuffer(cl_mem object, cl_int* code) { return clMapBufferIntel(object, code); }

cl_int clUnmapBufferIntel(cl_mem handle) {
  return guarded(handle, [&] {
    MemObject& object = checked(handle);
    object.take_mapping(object.host_address());
    object.storage().host_wrote(object.range());
  });
}
cl_int clUnmapBufferGTTIntel(cl_mem object) { return clUnmapBufferIntel(object); }
cl_int clIntelUnmapBuffer(cl_mem object) { return clUnmapBufferIntel(object); }

// Pinning is a hint, as it was in Beignet, which also ignored the kernel's refusal of an unprivileged host.
cl_int clPinBufferIntel(cl_mem object) {
  return guarded(object, [&] {
    if (mlock(checked(object).host_address(), checked(object).size()) != 0)
      log_line("api", concat("cannot pin a buffer: ", system_cause()));
  });
}

cl_int clUnpinBufferIntel(cl_mem object) {
  return guarded(object, [&] { munlock(checked(object).host_address(), checked(object).size()); });
}

cl_int clGetGenVersionIntel(cl_device_id device, cl_int* version) {
  return guarded(nullptr, [&] {
    const auto tenfold = static_cast<cl_int>(checked(device).description().gen_version);
    if (version) *version = tenfold % 10 == 0 ? tenfold / 10 : tenfold;
  });
}

cl_program clCreateProgramWithLLVMIntel(cl_context handle, cl_uint count, const cl_device_id* device_handles,
                                        const char* path, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(count > 0 && device_handles && path, CL_INVALID_VALUE, "the program needs a device and a file");
    const std::vector<ClDevice*> devices = context.checked_devices(count, device_handles);
    try {
      return make_ref<Program>(context, Program::Source::bitcode, read_whole_file(path, limits::source_size), devices);
    } catch (const Error& error) {
      fail(CL_INVALID_PROGRAM, error.what());
    }
  });
}

cl_mem clCreateBufferFromLibvaIntel(cl_context handle, unsigned name, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    const Descriptor buffer = open_by_name(name);
    return import_buffer(context, buffer.get(), size_of_file(buffer.get()));
  });
}

cl_mem clCreateImageFromLibvaIntel(cl_context handle, const cl_libva_image* info, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(info, CL_INVALID_VALUE, "the description is null");
    return import_image(context, open_by_name(info->bo_name).get(), *info);
  });
}

cl_mem clCreateBufferFromFdINTEL(cl_context handle, const cl_import_buffer_info_intel* info, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(info, CL_INVALID_VALUE, "the description is null");
    return import_buffer(context, info->fd, std::max(info->size, 0));
  });
}

cl_mem clCreateImageFromFdINTEL(cl_context handle, const cl_import_image_info_intel* info, cl_int* code) {
  return returning(handle, code, [&] {
    Context& context = checked(handle);
    require(info && info->type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_VALUE, "only a 2D image can be imported");
    return import_image(context, info->fd, *info);
  });
}

cl_int clGetMemObjectFdIntel(cl_context context, cl_mem handle, int* descriptor) {
  return guarded(context, [&] {
    MemObject& object = checked_in(checked(context), handle);
    require(descriptor, CL_INVALID_VALUE, "there is nowhere to put the descriptor");
    *descriptor = export_mem_object(object);
  });
}

}  // extern "C"
}  // namespace cruller::api
