// How the ICD loader, and a host that asks by name, find the entry points.
#include <algorithm>
#include <string_view>
#include <tuple>

#include "api/handle.h"
#include "api/va_surface.h"

// Only after runtime/opencl.h, which chooses what the Khronos headers declare.
#include <CL/cl_icd.h>

namespace cruller::api {
namespace {

/// The loader jumps through its table without looking, so the calls of extensions that Cruller lacks need an entry.
template <class Result, class... Parameters>
constexpr void refuse(Result (*&entry)(Parameters...)) {
  entry = []([[maybe_unused]] Parameters... parameters) -> Result {
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* code = std::get<sizeof...(Parameters) - 1>(std::tie(parameters...))) *code = CL_INVALID_OPERATION;
      return nullptr;
    } else {
      return CL_INVALID_OPERATION;
    }
  };
}

constexpr cl_icd_dispatch icd_table = [] {
  cl_icd_dispatch table{};
#define ENTRY(name) table.name = name
  ENTRY(clGetPlatformIDs);
  ENTRY(clGetPlatformInfo);
  ENTRY(clGetDeviceIDs);
  ENTRY(clGetDeviceInfo);
  ENTRY(clCreateContext);
  ENTRY(clCreateContextFromType);
  ENTRY(clRetainContext);
  ENTRY(clReleaseContext);
  ENTRY(clGetContextInfo);
  ENTRY(clCreateCommandQueue);
  ENTRY(clRetainCommandQueue);
  ENTRY(clReleaseCommandQueue);
  ENTRY(clGetCommandQueueInfo);
  ENTRY(clSetCommandQueueProperty);
  ENTRY(clCreateBuffer);
  ENTRY(clCreateImage2D);
  ENTRY(clCreateImage3D);
  ENTRY(clRetainMemObject);
  ENTRY(clReleaseMemObject);
  ENTRY(clGetSupportedImageFormats);
  ENTRY(clGetMemObjectInfo);
  ENTRY(clGetImageInfo);
  ENTRY(clCreateSampler);
  ENTRY(clRetainSampler);
  ENTRY(clReleaseSampler);
  ENTRY(clGetSamplerInfo);
  ENTRY(clCreateProgramWithSource);
  ENTRY(clCreateProgramWithBinary);
  ENTRY(clRetainProgram);
  ENTRY(clReleaseProgram);
  ENTRY(clBuildProgram);
  ENTRY(clUnloadCompiler);
  ENTRY(clGetProgramInfo);
  ENTRY(clGetProgramBuildInfo);
  ENTRY(clCreateKernel);
  ENTRY(clCreateKernelsInProgram);
  ENTRY(clRetainKernel);
  ENTRY(clReleaseKernel);
  ENTRY(clSetKernelArg);
  ENTRY(clGetKernelInfo);
  ENTRY(clGetKernelWorkGroupInfo);
  ENTRY(clWaitForEvents);
  ENTRY(clGetEventInfo);
  ENTRY(clRetainEvent);
  ENTRY(clReleaseEvent);
  ENTRY(clGetEventProfilingInfo);
  ENTRY(clFlush);
  ENTRY(clFinish);
  ENTRY(clEnqueueReadBuffer);
  ENTRY(clEnqueueWriteBuffer);
  ENTRY(clEnqueueCopyBuffer);
  ENTRY(clEnqueueReadImage);
  ENTRY(clEnqueueWriteImage);
  ENTRY(clEnqueueCopyImage);
  ENTRY(clEnqueueCopyImageToBuffer);
  ENTRY(clEnqueueCopyBufferToImage);
  ENTRY(clEnqueueMapBuffer);
  ENTRY(clEnqueueMapImage);
  ENTRY(clEnqueueUnmapMemObject);
  ENTRY(clEnqueueNDRangeKernel);
  ENTRY(clEnqueueTask);
  ENTRY(clEnqueueNativeKernel);
  ENTRY(clEnqueueMarker);
  ENTRY(clEnqueueWaitForEvents);
  ENTRY(clEnqueueBarrier);
  ENTRY(clGetExtensionFunctionAddress);
  ENTRY(clSetEventCallback);
  ENTRY(clCreateSubBuffer);
  ENTRY(clSetMemObjectDestructorCallback);
  ENTRY(clCreateUserEvent);
  ENTRY(clSetUserEventStatus);
  ENTRY(clEnqueueReadBufferRect);
  ENTRY(clEnqueueWriteBufferRect);
  ENTRY(clEnqueueCopyBufferRect);
  ENTRY(clCreateSubDevices);
  ENTRY(clRetainDevice);
  ENTRY(clReleaseDevice);
  ENTRY(clCreateImage);
  ENTRY(clCreateProgramWithBuiltInKernels);
  ENTRY(clCompileProgram);
  ENTRY(clLinkProgram);
  ENTRY(clUnloadPlatformCompiler);
  ENTRY(clGetKernelArgInfo);
  ENTRY(clEnqueueFillBuffer);
  ENTRY(clEnqueueFillImage);
  ENTRY(clEnqueueMigrateMemObjects);
  ENTRY(clEnqueueMarkerWithWaitList);
  ENTRY(clEnqueueBarrierWithWaitList);
  ENTRY(clGetExtensionFunctionAddressForPlatform);
  ENTRY(clCreateCommandQueueWithProperties);
  ENTRY(clCreatePipe);
  ENTRY(clGetPipeInfo);
  ENTRY(clSVMAlloc);
  ENTRY(clSVMFree);
  ENTRY(clEnqueueSVMFree);
  ENTRY(clEnqueueSVMMemcpy);
  ENTRY(clEnqueueSVMMemFill);
  ENTRY(clEnqueueSVMMap);
  ENTRY(clEnqueueSVMUnmap);
  ENTRY(clCreateSamplerWithProperties);
  ENTRY(clSetKernelArgSVMPointer);
  ENTRY(clSetKernelExecInfo);
  ENTRY(clGetKernelSubGroupInfoKHR);
  ENTRY(clCloneKernel);
  ENTRY(clCreateProgramWithIL);
  ENTRY(clEnqueueSVMMigrateMem);
  ENTRY(clGetDeviceAndHostTimer);
  ENTRY(clGetHostTimer);
  ENTRY(clGetKernelSubGroupInfo);
  ENTRY(clSetDefaultDeviceCommandQueue);
  ENTRY(clSetProgramReleaseCallback);
  ENTRY(clSetProgramSpecializationConstant);
  ENTRY(clCreateBufferWithProperties);
  ENTRY(clCreateImageWithProperties);
  ENTRY(clSetContextDestructorCallback);
#undef ENTRY
  refuse(table.clCreateFromGLBuffer);
  refuse(table.clCreateFromGLTexture2D);
  refuse(table.clCreateFromGLTexture3D);
  refuse(table.clCreateFromGLRenderbuffer);
  refuse(table.clGetGLObjectInfo);
  refuse(table.clGetGLTextureInfo);
  refuse(table.clEnqueueAcquireGLObjects);
  refuse(table.clEnqueueReleaseGLObjects);
  refuse(table.clGetGLContextInfoKHR);
  refuse(table.clCreateSubDevicesEXT);
  refuse(table.clRetainDeviceEXT);
  refuse(table.clReleaseDeviceEXT);
  refuse(table.clCreateEventFromGLsyncKHR);
  refuse(table.clCreateFromGLTexture);
  refuse(table.clCreateFromEGLImageKHR);
  refuse(table.clEnqueueAcquireEGLObjectsKHR);
  refuse(table.clEnqueueReleaseEGLObjectsKHR);
  refuse(table.clCreateEventFromEGLSyncKHR);
  return table;
}();

}  // namespace

const void* dispatch_table() { return &icd_table; }

void* find_extension_function(std::string_view name) {
#define ENTRY(function) {#function, reinterpret_cast<void*>(&(function))}
  const std::pair<std::string_view, void*> functions[] = {
      ENTRY(clIcdGetPlatformIDsKHR),
      ENTRY(clGetPlatformInfo),  // Some loaders ask for it this way.
      ENTRY(clCreateCommandQueueWithPropertiesKHR),
      ENTRY(clCreateProgramWithILKHR),
      ENTRY(clGetKernelSubGroupInfoKHR),
      ENTRY(clGetKernelSuggestedLocalWorkSizeKHR),
      ENTRY(clEnqueueAcquireExternalMemObjectsKHR),
      ENTRY(clEnqueueReleaseExternalMemObjectsKHR),
      ENTRY(clCreateAcceleratorINTEL),
      ENTRY(clGetAcceleratorInfoINTEL),
      ENTRY(clRetainAcceleratorINTEL),
      ENTRY(clReleaseAcceleratorINTEL),
      ENTRY(clGetDeviceIDsFromVA_APIMediaAdapterINTEL),
      ENTRY(clCreateFromVA_APIMediaSurfaceINTEL),
      ENTRY(clEnqueueAcquireVA_APIMediaSurfacesINTEL),
      ENTRY(clEnqueueReleaseVA_APIMediaSurfacesINTEL),
      ENTRY(clReportUnfreedIntel),
      ENTRY(clMapBufferIntel),
      ENTRY(clMapBufferGTTIntel),
      ENTRY(clIntelMapBuffer),
      ENTRY(clUnmapBufferIntel),
      ENTRY(clUnmapBufferGTTIntel),
      ENTRY(clIntelUnmapBuffer),
      ENTRY(clPinBufferIntel),
      ENTRY(clUnpinBufferIntel),
      ENTRY(clGetGenVersionIntel),
      ENTRY(clCreateProgramWithLLVMIntel),
      ENTRY(clCreateBufferFromLibvaIntel),
      ENTRY(clCreateImageFromLibvaIntel),
      ENTRY(clCreateBufferFromFdINTEL),
      ENTRY(clCreateImageFromFdINTEL),
      ENTRY(clGetMemObjectFdIntel),
      ENTRY(cruller_version),
      ENTRY(cruller_set),
      ENTRY(cruller_add_bundle),
      ENTRY(cruller_set_log_sink),
      ENTRY(cruller_get_origin),
      ENTRY(cruller_get_counters),
  };
#undef ENTRY
  const auto* found = std::ranges::find(functions, name, &std::pair<std::string_view, void*>::first);
  return found == std::end(functions) ? nullptr : found->second;
}

}  // namespace cruller::api
