#include "runtime/opencl.h"

#include <new>

namespace cruller {

Failure current_failure() noexcept {
  Failure failure{CL_OUT_OF_HOST_MEMORY, {}};
  try {
    try {
      throw;
    } catch (const ClError& error) {
      failure = {error.code(), error.what()};
    } catch (const std::bad_alloc&) {
      failure.reason = "out of memory";
    } catch (const std::exception& error) {
      failure = {CL_OUT_OF_RESOURCES, error.what()};
    }
  } catch (...) {  // There is no room even for the reason.
    failure.code = CL_OUT_OF_HOST_MEMORY;
  }
  return failure;
}

}  // namespace cruller
