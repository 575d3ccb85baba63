#include <CL/cl_intel.h>
#include <cruller/cruller.h>

#include "api/devices.h"

namespace cruller::test {
namespace {

TEST_CASE("a wild, stale or mistyped handle gets its kind's code") {
  const Session cl(api_devices().front());
  CHECK(clRetainContext(nullptr) == CL_INVALID_CONTEXT);
  CHECK(clFinish(reinterpret_cast<cl_command_queue>(0xdeadbee0)) == CL_INVALID_COMMAND_QUEUE);
  CHECK(clRetainMemObject(reinterpret_cast<cl_mem>(cl.queue.get())) == CL_INVALID_MEM_OBJECT);
  cl_mem stale = cl.buffer(16).get();
  CHECK(clReleaseMemObject(stale) == CL_INVALID_MEM_OBJECT);
}

TEST_CASE("an object that others use outlives the host's last release, but cannot be released again") {
  cl_device_id device = api_devices().front();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  std::string farewells;
  check(clSetContextDestructorCallback(
      context, [](cl_context, void* text) { *static_cast<std::string*>(text) += "first "; }, &farewells));
  check(clSetContextDestructorCallback(
      context, [](cl_context, void* text) { *static_cast<std::string*>(text) += "second "; }, &farewells));
  {
    const Mem buffer = make(clCreateBuffer, context, 0, 16, nullptr);
    check(clReleaseContext(context));
    CHECK(clReleaseContext(context) == CL_INVALID_CONTEXT);
    CHECK(ask<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES) == 1);
    CHECK(farewells.empty());
  }
  CHECK(farewells == "second first ");
}

TEST_CASE("the context's callback hears the call and the reason") {
  cl_device_id device = api_devices().front();
  std::string heard;
  const auto context = make(
      clCreateContext, nullptr, 1, &device,
      +[](const char* reason, const void*, size_t, void* text) { *static_cast<std::string*>(text) = reason; }, &heard);
  CHECK(code_of(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 16, nullptr) == CL_INVALID_HOST_PTR);
  CHECK(heard == "clCreateBuffer: the flags need a host pointer (error -37)");
}

TEST_CASE("objects of two contexts do not mix") {
  const Session one(api_devices().front());
  const Session other(api_devices().front());
  char byte = 0;
  CHECK(clEnqueueReadBuffer(one.queue, other.buffer(1), CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr) ==
        CL_INVALID_CONTEXT);
}

TEST_CASE("a query gives its size, and refuses too little room") {
  ON_EACH_DEVICE();
  size_t size = 0;
  char text[2];
  check(clGetDeviceInfo(cl.device, CL_DEVICE_PROFILE, 0, nullptr, &size));
  CHECK(size == sizeof "FULL_PROFILE");
  CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_PROFILE, sizeof text, text, nullptr) == CL_INVALID_VALUE);
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; ++name) {
    const bool reserved = name >= 0x106a && name <= 0x106e;
    CHECK(clGetDeviceInfo(cl.device, name, 0, nullptr, &size) == (reserved ? CL_INVALID_VALUE : CL_SUCCESS));
  }
  CHECK((name_of(cl.device).find("simulated") != std::string::npos) ==
        (ask<cl_device_type>(clGetDeviceInfo, cl.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU &&
         ask<cl_uint>(clGetDeviceInfo, cl.device, CL_DEVICE_VENDOR_ID) == 0x8086));
}

TEST_CASE("extensions' calls come by name") {
  auto* platform = ask<cl_platform_id>(clGetDeviceInfo, api_devices().front(), CL_DEVICE_PLATFORM);
  CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clCreateAcceleratorINTEL") ==
        reinterpret_cast<void*>(clCreateAcceleratorINTEL));
  CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clIntelMapBuffer") ==
        reinterpret_cast<void*>(clIntelMapBuffer));
  CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchCall") == nullptr);
  CHECK(cruller_set("CRULLER_NO_SUCH", "1") == CL_INVALID_VALUE);
}

TEST_CASE("a host written for Beignet gets a device when it asks for a GPU, and no host gets an accelerator") {
  api_devices();
  cl_uint count = 0;
  CHECK(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 0, nullptr, &count) == CL_SUCCESS);
  CHECK(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ACCELERATOR, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND);
}

TEST_CASE("unreleased objects are counted") {
  const Session cl(api_devices().front());
  const cl_int before = clReportUnfreedIntel();
  {
    const Mem buffer = cl.buffer(4);
    CHECK(clReportUnfreedIntel() == before + 1);
  }
  CHECK(clReportUnfreedIntel() == before);
}

}  // namespace
}  // namespace cruller::test
