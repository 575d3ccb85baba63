#include "cuda/driver.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "runtime/opencl.h"

namespace cruller::cuda {
namespace {

const char* reason_for(const Driver& functions, CUresult result) {
  const char* text = nullptr;
  return functions.cuGetErrorString(result, &text) == 0 ? text : "unknown error";
}

Driver load_driver() {
  if (getauxval(AT_BASE) == 0) throw Error("a program that is linked with -static cannot load NVIDIA's driver");
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Error("NVIDIA's driver is not installed: ", dlerror());
  Driver functions{};
  bool is_needed = true;
  auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (!function && is_needed) throw Error("NVIDIA's driver is too old: it lacks ", symbol);
  };
#define CRULLER_CUDA_FIND(name, suffix, parameters) find(functions.name, #name #suffix);
  CRULLER_CUDA_FUNCTIONS(CRULLER_CUDA_FIND)
  is_needed = false;
  CRULLER_CUDA_OPTIONAL_FUNCTIONS(CRULLER_CUDA_FIND)
  if (const CUresult result = functions.cuInit(0))
    throw Error("NVIDIA's driver cannot start: ", reason_for(functions, result));
  return functions;
}

}  // namespace

const Driver& driver() {
  static const Driver functions = load_driver();
  return functions;
}

void check(CUresult result, const char* doing) {
  if (result == 0) return;
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES, "the GPU cannot ",
       doing, ": ", reason_for(driver(), result), " (CUDA error ", result, ")");
}

}  // namespace cruller::cuda
