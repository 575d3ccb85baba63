// The Khronos headers, whose types are the runtime's vocabulary, and errors that carry one of their codes.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#define CRULLER_STRICT_DEVICE_TYPES
#include "CL/cl_intel.h"
#include "cruller/cruller.h"
#pragma GCC visibility pop

#include <type_traits>

#include "common/error.h"

namespace cruller {

class ClError : public Error {
 public:
  template <class... Parts>
  ClError(cl_int code, const Parts&... reason) : Error("", reason...), code_(code) {}
  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void throw_cl_error(cl_int code, const Parts&... reason) {
  throw ClError(code, reason...);
}

/// A literal becomes a pointer, so that its length does not make one more instance of a template.
template <class Part>
using MessagePart = std::conditional_t<std::is_array_v<Part>, const char*, Part>;

template <class... Parts>
[[noreturn]] void fail(cl_int code, const Parts&... reason) {
  throw_cl_error<MessagePart<Parts>...>(code, reason...);
}

template <class... Parts>
[[gnu::always_inline]] inline void require(bool holds, cl_int code, const Parts&... reason) {
  if (!holds) [[unlikely]] {
    throw_cl_error<MessagePart<Parts>...>(code, reason...);
  }
}

struct Failure {
  cl_int code = CL_SUCCESS;
  std::string reason;
};

/// The exception that is being handled, as a code and a reason.
Failure current_failure() noexcept;

}  // namespace cruller
