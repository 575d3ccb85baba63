#include <array>

#include "api/devices.h"

namespace cruller::test {
namespace {

using Bytes = std::vector<uint8_t>;
using Triple = std::array<size_t, 3>;

TEST_CASE("a mapping is the host's own memory, at any alignment, and shows a kernel's writes") {
  ON_EACH_DEVICE();
  const size_t skew = GENERATE(0, 1);
  alignas(4096) static int host[1025];
  int* start = host + skew;
  std::iota(start, start + 1024, 0);
  const Mem buffer = make(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 4096, start);
  const Kernel add = cl.kernel(add_source);
  for (int round = 1; round <= 2; ++round) {
    cl.run(add, {{1024}}, buffer, 5);
    void* mapped =
        clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 40, 8, 0, nullptr, nullptr, nullptr);
    REQUIRE(mapped == start + 10);
    CHECK(start[10] == 10 + 5 * round + 100 * (round - 1));
    start[10] += 100;
    CHECK(clEnqueueUnmapMemObject(cl.queue, buffer, start, 0, nullptr, nullptr) == CL_INVALID_VALUE);
    check(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, nullptr, nullptr));
  }
  CHECK(cl.read<int>(buffer)[1023] == 1033);
}

TEST_CASE("a kernel that overruns a small buffer within its page harms no other") {
  ON_EACH_DEVICE();
  const std::vector<Mem> buffers = {cl.buffer(256), cl.buffer(256), cl.buffer(256)};
  cl.run(cl.kernel(add_source), {{1024}}, buffers[1], 7);
  for (const int i : {0, 1, 2}) CHECK(cl.read<int>(buffers[i]) == std::vector<int>(64, i == 1 ? 7 : 0));
}

TEST_CASE("sub-buffers share their parent's bytes and flags") {
  ON_EACH_DEVICE();
  const Mem parent = cl.buffer(std::vector<int>(96, 1));
  const cl_buffer_region middle{128, 128};
  const cl_buffer_region odd{4, 4};
  const cl_buffer_region past{128, SIZE_MAX};
  cl.run(cl.kernel(add_source), {{32}}, make(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &middle), 2);
  std::vector<int> expected(96, 1);
  std::fill_n(&expected[32], 32, 3);
  CHECK(cl.read<int>(parent) == expected);
  CHECK(code_of(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &odd) == CL_MISALIGNED_SUB_BUFFER_OFFSET);
  CHECK(code_of(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &past) == CL_INVALID_VALUE);
  const Mem read_only = make(clCreateBuffer, cl.context, CL_MEM_READ_ONLY, 256, nullptr);
  CHECK(code_of(clCreateSubBuffer, read_only, CL_MEM_WRITE_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &middle) ==
        CL_INVALID_VALUE);
}

TEST_CASE("rectangular copies and fills, small and shared among threads, move exactly their bytes") {
  const Session cl(api_devices().front());
  const size_t side = GENERATE(9, 701);
  const Bytes source = noise<uint8_t>(side * side * 4);
  const Mem from = cl.buffer(source);
  const Mem to = cl.buffer(source.size());
  const uint8_t pattern[] = {1, 2, 3, 4};
  check(clEnqueueFillBuffer(cl.queue, to, pattern, 4, 0, source.size(), 0, nullptr, nullptr));
  const Triple region{side - 3, side - 2, 3};
  check(clEnqueueCopyBufferRect(cl.queue, from, to, Triple{1, 2, 1}.data(), Triple{2, 0, 0}.data(), region.data(), side,
                                side * side, side, side * side, 0, nullptr, nullptr));
  Bytes expected(source.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    const size_t x = i % side - 2;
    const bool inside = x < region[0] && i / side % side < region[1] && i / (side * side) < region[2];
    expected[i] = inside ? source[i - 1 + 2 * side + side * side] : pattern[i % 4];
  }
  CHECK((cl.read<uint8_t>(to) == expected));
}

TEST_CASE("copies that overlap, overflow or break the flags are refused") {
  const Session cl(api_devices().front());
  const Mem buffer = cl.buffer(100);
  const auto copy_within = [&](Triple to) {
    return clEnqueueCopyBufferRect(cl.queue, buffer, buffer, Triple{}.data(), to.data(), Triple{4, 3, 1}.data(), 10, 0,
                                   10, 0, 0, nullptr, nullptr);
  };
  CHECK(copy_within({4, 1, 0}) == CL_SUCCESS);  // The rows interleave, and share no byte.
  CHECK(copy_within({3, 2, 0}) == CL_MEM_COPY_OVERLAP);
  CHECK(copy_within({0, SIZE_MAX / 10 + 1, 0}) == CL_INVALID_VALUE);
  char byte = 0;
  CHECK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, SIZE_MAX, 2, &byte, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  const Mem hidden = make(clCreateBuffer, cl.context, CL_MEM_HOST_NO_ACCESS, 4, nullptr);
  CHECK(clEnqueueReadBuffer(cl.queue, hidden, CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
  CHECK(code_of(clCreateBuffer, cl.context, 0,
                ask<cl_ulong>(clGetDeviceInfo, cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1,
                nullptr) == CL_INVALID_BUFFER_SIZE);
}

TEST_CASE("a 960x540 image, given with its row pitch, is copied to a buffer") {
  ON_EACH_DEVICE();
  constexpr size_t width = 960, height = 540;
  const size_t stride = GENERATE(960, 1001);
  std::vector<uint16_t> pixels = noise<uint16_t>(stride * height);
  const cl_image_format format{CL_R, CL_UNSIGNED_INT16};
  const Mem image =
      make(clCreateImage2D, cl.context, CL_MEM_COPY_HOST_PTR, &format, width, height, 2 * stride, pixels.data());
  const Mem buffer = cl.buffer(2 * width * height);
  check(clEnqueueCopyImageToBuffer(cl.queue, image, buffer, Triple{}.data(), Triple{width, height, 1}.data(), 0, 0,
                                   nullptr, nullptr));
  std::vector<uint16_t> expected(width * height);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = pixels[i / width * stride + i % width];
  CHECK((cl.read<uint16_t>(buffer) == expected));
}

TEST_CASE("kernels see every type of image as the host wrote it") {
  ON_EACH_DEVICE();
  struct Shape {
    cl_mem_object_type type;
    const char* options;
    Triple size;
  };
  const Shape shape = GENERATE(Shape{CL_MEM_OBJECT_IMAGE1D, "-DT=image1d_t -DAT=x", {37, 1, 1}},
                               Shape{CL_MEM_OBJECT_IMAGE1D_ARRAY, "-DT=image1d_array_t -DAT=xz", {37, 1, 3}},
                               Shape{CL_MEM_OBJECT_IMAGE2D, "-DT=image2d_t -DAT=xy", {37, 35, 1}},
                               Shape{CL_MEM_OBJECT_IMAGE2D_ARRAY, "-DT=image2d_array_t -DAT=xyzw", {37, 5, 3}},
                               Shape{CL_MEM_OBJECT_IMAGE3D, "-DT=image3d_t -DAT=xyzw", {37, 8, 3}});
  const cl_mem_flags flags =
      GENERATE(CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS);
  CAPTURE(shape.options, flags);
  const auto [width, height, depth] = shape.size;
  std::vector<uint32_t> pixels = noise<uint32_t>(width * height * depth);
  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  const cl_image_desc description{shape.type, width, height, depth, depth, 0, 0, 0, 0, {}};
  const Mem image = make(clCreateImage, cl.context, flags, &format, &description, pixels.data());
  const Mem out = cl.buffer(4 * pixels.size());
  const Kernel kernel = cl.kernel(R"(kernel void run(read_only T image, global uint* out) {
      int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
      out[(at.z * get_global_size(1) + at.y) * get_global_size(0) + at.x] = read_imageui(image, at.AT).x;
    })",
                                  "run", shape.options);
  cl.run(kernel, {{width, height, depth}}, image, out);
  CHECK(cl.read<uint32_t>(out) == pixels);
}

TEST_CASE("an image that the host cannot touch is written by a kernel and copied out") {
  ON_EACH_DEVICE();
  const cl_image_format format{CL_RG, CL_UNSIGNED_INT8};
  const Mem image = make(clCreateImage2D, cl.context, CL_MEM_HOST_NO_ACCESS, &format, 75, 40, 0, nullptr);
  cl.run(cl.kernel(R"(kernel void run(write_only image2d_t image) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imageui(image, at, (uint4)(at.x, at.y, 0, 0));
    })"),
         {{75, 40}}, image);
  const Mem out = cl.buffer(75 * 40 * 2);
  check(clEnqueueCopyImageToBuffer(cl.queue, image, out, Triple{}.data(), Triple{75, 40, 1}.data(), 0, 0, nullptr,
                                   nullptr));
  std::vector<uint16_t> expected(75 * 40);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = i % 75 | i / 75 << 8;
  CHECK(cl.read<uint16_t>(out) == expected);
}

TEST_CASE("a fill converts its colour as write_image would") {
  const Session cl(api_devices().front());
  const Mem image = cl.image({CL_BGRA, CL_UNORM_INT8}, 2, 1);
  const float colour[] = {1.5f, 0.5f, -1, 0.2f};
  check(
      clEnqueueFillImage(cl.queue, image, colour, Triple{1, 0, 0}.data(), Triple{1, 1, 1}.data(), 0, nullptr, nullptr));
  CHECK(cl.read<uint8_t>(image) == Bytes{0, 0, 0, 0, 0, 128, 255, 51});
}

TEST_CASE("memory follows its commands between the devices of a context") {
  const std::vector<cl_device_id> all = api_devices();
  const auto context = make(clCreateContext, nullptr, all.size(), all.data(), nullptr, nullptr);
  const char* source = add_source;
  const Program program = make(clCreateProgramWithSource, context, 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  const Kernel add = make(clCreateKernel, program, "run");
  std::vector<int> host(33, 0);  // Its size is not whole cache lines, so each GPU has a copy.
  const Mem buffer = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4 * host.size(), host.data());
  Session::set_args(add, buffer, 1);
  const size_t size = host.size();
  for (size_t turn = 0; turn < 2 * all.size(); ++turn) {
    const auto queue = make(clCreateCommandQueue, context, all[turn % all.size()], 0);
    check(clEnqueueNDRangeKernel(queue, add, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
    check(clFinish(queue));
  }
  std::vector<int> result(size);
  check(clEnqueueReadBuffer(make(clCreateCommandQueue, context, all[0], 0), buffer, CL_TRUE, 0, 4 * size, result.data(),
                            0, nullptr, nullptr));
  CHECK(result == std::vector<int>(size, 2 * all.size()));
}

TEST_CASE("queues and devices work on different sub-buffers of one buffer at once") {
  constexpr size_t part_count = 6, size = 64, turns = 20;
  const std::vector<cl_device_id> all = api_devices();
  const auto context = make(clCreateContext, nullptr, all.size(), all.data(), nullptr, nullptr);
  const char* source = add_source;
  const Program program = make(clCreateProgramWithSource, context, 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  const Kernel add = make(clCreateKernel, program, "run");
  std::vector<int> host(part_count * size + 1, 0), expected = host;
  const Mem buffer = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4 * host.size(), host.data());
  std::vector<Owned<cl_command_queue>> queues;
  std::vector<Mem> parts;
  for (size_t i = 0; i < part_count; ++i) {
    const cl_buffer_region region{4 * size * i, 4 * size};
    parts.push_back(make(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
    queues.push_back(make(clCreateCommandQueue, context, all[i % all.size()], 0));
    std::fill_n(&expected[i * size], size, turns * (i + 1));
  }
  for (size_t turn = 0; turn < turns * part_count; ++turn) {
    const size_t i = turn % part_count;
    Session::set_args(add, parts[i], static_cast<int>(i + 1));
    check(clEnqueueNDRangeKernel(queues[i], add, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
    check(clFlush(queues[i]));
  }
  for (const auto& queue : queues) check(clFinish(queue));
  std::vector<int> result(host.size());
  check(clEnqueueReadBuffer(queues[0], buffer, CL_TRUE, 0, 4 * result.size(), result.data(), 0, nullptr, nullptr));
  CHECK(result == expected);
}

TEST_CASE("a kernel follows the host's pointers through shared virtual memory") {
  ON_EACH_DEVICE();
  if (ask<cl_bitfield>(clGetDeviceInfo, cl.device, CL_DEVICE_SVM_CAPABILITIES) == 0) {
    CHECK(clSVMAlloc(cl.context, 0, 8, 0) == nullptr);
    return;
  }
  auto* values = static_cast<int*>(clSVMAlloc(cl.context, 0, 64, 0));
  auto* pointers = static_cast<int**>(clSVMAlloc(cl.context, 0, 16, 0));
  const int* second = values + 5;
  const int seven = 7;
  check(clEnqueueSVMMemFill(cl.queue, values, &seven, 4, 64, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, pointers + 1, &second, sizeof second, 0, nullptr, nullptr));
  const Kernel kernel = cl.kernel("kernel void run(global ulong* p) { *(global int*)*p += 1; }");
  check(clSetKernelArgSVMPointer(kernel, 0, pointers + 1));
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof values, &values));
  check(cl.enqueue(kernel, {{1}}));
  check(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_READ, values, 64, 0, nullptr, nullptr));
  CHECK(values[4] == 7);
  CHECK(values[5] == 8);
  clSVMFree(cl.context, values);
  clSVMFree(cl.context, pointers);
  CHECK(cl.enqueue(kernel, {{1}}) == CL_INVALID_KERNEL_ARGS);
}

TEST_CASE("a new buffer is zeroed and its own, though others of its size were just released") {
  ON_EACH_DEVICE();
  const size_t size = GENERATE(1'000, 300'000, 3'000'000);
  const std::vector<char> zeros(size);
  for (unsigned round = 0; round < 3; ++round) {
    const std::vector<char> bytes = noise<char>(size, round);
    const Mem written = cl.buffer(bytes);
    const Mem fresh = cl.buffer(size);
    CHECK((cl.read<char>(fresh) == zeros));
    CHECK((cl.read<char>(written) == bytes));
  }
}

// If each unmap looked at every outstanding map, this would take minutes.
TEST_CASE("a buffer can have hundreds of thousands of maps outstanding") {
  const Session cl(api_devices().front());
  constexpr size_t count = 400'000;
  const size_t places = GENERATE_COPY(size_t{1}, count);
  const Mem buffer = cl.buffer(places);
  std::vector<void*> pointers(count);
  for (size_t i = 0; i < count; ++i) {
    const cl_map_flags flags = i % 2 ? CL_MAP_READ : CL_MAP_WRITE;
    pointers[i] = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, flags, i % places, 1, 0, nullptr, nullptr, nullptr);
  }
  CHECK(ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT) == count);
  for (void* pointer : pointers) check(clEnqueueUnmapMemObject(cl.queue, buffer, pointer, 0, nullptr, nullptr));
  CHECK(clEnqueueUnmapMemObject(cl.queue, buffer, pointers[0], 0, nullptr, nullptr) == CL_INVALID_VALUE);
  check(clFinish(cl.queue));
}

}  // namespace
}  // namespace cruller::test
