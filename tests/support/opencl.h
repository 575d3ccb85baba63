// OpenCL for tests. Every call that fails throws, with its code and, for a build, the log.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace cruller::test {

void check(cl_int code, const char* call = __builtin_FUNCTION(), int line = __builtin_LINE());

/// Shares a handle, and releases it in the end.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  Owned(Handle handle, cl_int (*release)(Handle))
      : handle_(handle, [release](Handle held) { return held ? release(held) : CL_SUCCESS; }) {}
  operator Handle() const { return handle_.get(); }
  Handle get() const { return handle_.get(); }

 private:
  std::shared_ptr<std::remove_pointer_t<Handle>> handle_;
};

using Mem = Owned<cl_mem>;
using Program = Owned<cl_program>;
using Kernel = Owned<cl_kernel>;
using Event = Owned<cl_event>;

inline Mem own(cl_mem handle) { return {handle, clReleaseMemObject}; }
inline Program own(cl_program handle) { return {handle, clReleaseProgram}; }
inline Kernel own(cl_kernel handle) { return {handle, clReleaseKernel}; }
inline Event own(cl_event handle) { return {handle, clReleaseEvent}; }
inline Owned<cl_sampler> own(cl_sampler handle) { return {handle, clReleaseSampler}; }
inline Owned<cl_context> own(cl_context handle) { return {handle, clReleaseContext}; }
inline Owned<cl_command_queue> own(cl_command_queue handle) { return {handle, clReleaseCommandQueue}; }

/// Calls a function whose last parameter takes a code: `make(clCreateBuffer, context, 0, 16, nullptr)`.
template <class Function, class... Args>
auto make(Function function, const Args&... args) {
  cl_int code = CL_SUCCESS;
  const auto handle = function(args..., &code);
  check(code);
  return own(handle);
}

/// The code of such a call.
template <class Function, class... Args>
cl_int code_of(Function function, const Args&... args) {
  cl_int code = CL_SUCCESS;
  own(function(args..., &code));
  return code;
}

/// `ask<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_ADDRESS_BITS)`. T may be std::string.
template <class T, class Function, class... Args>
T ask(Function function, const Args&... args) {
  T answer{};
  if constexpr (std::is_same_v<T, std::string>) {
    size_t size = 0;
    check(function(args..., 0, nullptr, &size));
    answer.resize(size);
    check(function(args..., size, answer.data(), nullptr));
    answer.pop_back();
  } else {
    check(function(args..., sizeof answer, &answer, nullptr));  // NOLINT(bugprone-sizeof-expression)
  }
  return answer;
}

/// A kernel argument that is local memory.
struct Local {
  size_t size;
};

/// Sizes of one to three dimensions. With no group, the device chooses.
struct Grid {
  std::vector<size_t> global;
  std::vector<size_t> group = {};
  std::vector<size_t> offset = {};
};

/// The devices that CRULLER_DEVICE names, which may be a list such as `cpu,sim:skl`. Unless CRULLER_CACHE_DIR is set,
/// the first call points it at a folder in the build tree.
std::vector<cl_device_id> devices();

/// A context and an in-order queue.
class Session {
 public:
  explicit Session(cl_device_id device = devices().front(), cl_command_queue_properties modes = 0);

  Program build(const std::string& source, const std::string& options = "") const;
  std::string log(cl_program program) const;
  Kernel kernel(const std::string& source, const std::string& name = "run", const std::string& options = "") const;

  Mem buffer(size_t size, const void* data = nullptr) const;
  template <class T>
  Mem buffer(const std::vector<T>& values) const {
    return buffer(values.size() * sizeof(T), values.data());
  }
  Mem image(cl_image_format format, size_t width, size_t height, const void* pixels = nullptr) const;

  /// The whole of a buffer, or of a 2D image with its rows packed.
  template <class T>
  std::vector<T> read(cl_mem memory) const {
    std::vector<T> values(packed_size(memory) / sizeof(T));
    read(memory, values.data(), values.size() * sizeof(T));
    return values;
  }

  /// Sets the arguments, enqueues the kernel and waits for it.
  template <class... Args>
  void run(cl_kernel kernel, const Grid& grid, const Args&... args) const {
    set_args(kernel, args...);
    check(enqueue(kernel, grid));
    check(clFinish(queue));
  }
  cl_int enqueue(cl_kernel kernel, const Grid& grid, cl_event* event = nullptr) const;

  template <class... Args>
  static void set_args(cl_kernel kernel, const Args&... args) {
    [[maybe_unused]] cl_uint index = 0;
    (check(set_arg(kernel, index++, args)), ...);
  }
  static cl_int set_arg(cl_kernel kernel, cl_uint index, Local local) {
    return clSetKernelArg(kernel, index, local.size, nullptr);
  }
  template <class Handle>
  static cl_int set_arg(cl_kernel kernel, cl_uint index, const Owned<Handle>& owned) {
    return set_arg(kernel, index, owned.get());
  }
  template <class T>
  static cl_int set_arg(cl_kernel kernel, cl_uint index, const T& value) {
    return clSetKernelArg(kernel, index, sizeof value, &value);  // NOLINT(bugprone-sizeof-expression)
  }

  cl_device_id device;
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;

 private:
  static size_t packed_size(cl_mem memory);
  void read(cl_mem memory, void* out, size_t size) const;
};

}  // namespace cruller::test
