// How the ICD loader, and a host that asks by name, find the entry points.
#include <algorithm>
#include <string_view>

#include "api/command_buffer.h"
#include "api/va_surface.h"

// Only after runtime/opencl.h, which chooses what the Khronos headers declare.
#include <CL/cl_icd.h>

namespace cruller::api {
namespace {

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
  ENTRY(clCreateFromGLBuffer);
  ENTRY(clCreateFromGLTexture2D);
  ENTRY(clCreateFromGLTexture3D);
  ENTRY(clCreateFromGLRenderbuffer);
  ENTRY(clGetGLObjectInfo);
  ENTRY(clGetGLTextureInfo);
  ENTRY(clEnqueueAcquireGLObjects);
  ENTRY(clEnqueueReleaseGLObjects);
  ENTRY(clGetGLContextInfoKHR);
  ENTRY(clCreateSubDevicesEXT);
  ENTRY(clRetainDeviceEXT);
  ENTRY(clReleaseDeviceEXT);
  ENTRY(clCreateEventFromGLsyncKHR);
  ENTRY(clCreateFromGLTexture);
  ENTRY(clCreateFromEGLImageKHR);
  ENTRY(clEnqueueAcquireEGLObjectsKHR);
  ENTRY(clEnqueueReleaseEGLObjectsKHR);
  ENTRY(clCreateEventFromEGLSyncKHR);
#undef ENTRY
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
      ENTRY(clCreateFromGLBuffer),
      ENTRY(clCreateFromGLTexture2D),
      ENTRY(clCreateFromGLTexture3D),
      ENTRY(clCreateFromGLRenderbuffer),
      ENTRY(clGetGLObjectInfo),
      ENTRY(clGetGLTextureInfo),
      ENTRY(clEnqueueAcquireGLObjects),
      ENTRY(clEnqueueReleaseGLObjects),
      ENTRY(clGetGLContextInfoKHR),
      ENTRY(clCreateSubDevicesEXT),
      ENTRY(clRetainDeviceEXT),
      ENTRY(clReleaseDeviceEXT),
      ENTRY(clCreateEventFromGLsyncKHR),
      ENTRY(clCreateFromGLTexture),
      ENTRY(clCreateFromEGLImageKHR),
      ENTRY(clEnqueueAcquireEGLObjectsKHR),
      ENTRY(clEnqueueReleaseEGLObjectsKHR),
      ENTRY(clCreateEventFromEGLSyncKHR),
      ENTRY(clCreateCommandBufferKHR),
      ENTRY(clRetainCommandBufferKHR),
      ENTRY(clReleaseCommandBufferKHR),
      ENTRY(clFinalizeCommandBufferKHR),
      ENTRY(clEnqueueCommandBufferKHR),
      ENTRY(clGetCommandBufferInfoKHR),
      ENTRY(clCommandBarrierWithWaitListKHR),
      ENTRY(clCommandCopyBufferKHR),
      ENTRY(clCommandCopyBufferRectKHR),
      ENTRY(clCommandCopyBufferToImageKHR),
      ENTRY(clCommandCopyImageKHR),
      ENTRY(clCommandCopyImageToBufferKHR),
      ENTRY(clCommandFillBufferKHR),
      ENTRY(clCommandFillImageKHR),
      ENTRY(clCommandSVMMemcpyKHR),
      ENTRY(clCommandSVMMemFillKHR),
      ENTRY(clCommandNDRangeKernelKHR),
      ENTRY(clUpdateMutableCommandsKHR),
      ENTRY(clGetMutableCommandInfoKHR),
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
