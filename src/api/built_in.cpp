#include "api/built_in.h"

#include "api/program.h"

namespace cruller::api {

extern "C" cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint, const cl_device_id*, const char*,
                                                        cl_int* code) {
  return returning(context, code, [&]() -> cl_program {
    checked(context);
    fail(CL_INVALID_VALUE, "there are no built-in kernels");
  });
}

}  // namespace cruller::api
