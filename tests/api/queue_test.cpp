#include <cruller/cruller.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <future>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "api/devices.h"
#include "support/folders.h"

namespace cruller::test {
namespace {

Event marker_after(cl_command_queue queue, cl_event earlier) {
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue, earlier ? 1 : 0, earlier ? &earlier : nullptr, &marker));
  return own(marker);
}

cl_int wait_for(cl_event event) { return clWaitForEvents(1, &event); }

TEST_CASE("commands run, and call back, while the host makes no call") {
  ON_EACH_DEVICE();
  const Kernel add = cl.kernel(add_source);
  const Mem buffer = cl.buffer(std::vector<int>(8, 0));
  Session::set_args(add, buffer, 1);
  cl_event done = nullptr;
  check(cl.enqueue(add, {{8}}, &done));
  using Promise = std::promise<cl_int>;
  auto* promise = new Promise;
  std::future<cl_int> status = promise->get_future();
  const auto callback = [](cl_event, cl_int reached, void* given) {
    std::unique_ptr<Promise>(static_cast<Promise*>(given))->set_value(reached);
  };
  check(clSetEventCallback(own(done), CL_COMPLETE, callback, promise));
  CHECK(status.get() == CL_COMPLETE);
}

TEST_CASE("a user event holds back an in-order queue, with the arguments as they were") {
  ON_EACH_DEVICE();
  const Kernel add = cl.kernel(add_source);
  const Mem buffer = cl.buffer(std::vector<int>(8, 0));
  const Event gate = make(clCreateUserEvent, cl.context);
  marker_after(cl.queue, gate);
  for (int n = 1; n <= 200; ++n) {
    Session::set_args(add, buffer, n);
    check(cl.enqueue(add, {{8}}));
  }
  const Event last = marker_after(cl.queue, nullptr);
  check(clFlush(cl.queue));
  CHECK(status_of(last) > CL_RUNNING);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE) == CL_INVALID_OPERATION);
  CHECK(cl.read<int>(buffer) == std::vector<int>(8, 200 * 201 / 2));
}

TEST_CASE("an error passes down a wait list, and the queue goes on") {
  const Session cl(api_devices().front());
  const Event gate = make(clCreateUserEvent, cl.context);
  const Event doomed = marker_after(cl.queue, gate);
  check(clSetUserEventStatus(gate, -1));
  CHECK(wait_for(doomed) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(status_of(doomed) < 0);
  CHECK(wait_for(marker_after(cl.queue, nullptr)) == CL_SUCCESS);
}

TEST_CASE("out of order, a command passes a blocked one but not a barrier") {
  const Session cl(api_devices().front(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate = make(clCreateUserEvent, cl.context);
  const Event blocked = marker_after(cl.queue, gate);
  const Mem buffer = cl.buffer(std::vector<int>{4});
  CHECK(cl.read<int>(buffer)[0] == 4);
  check(clEnqueueBarrier(cl.queue));
  int value = 0;
  cl_event read = nullptr;
  check(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, 4, &value, 0, nullptr, &read));
  const Event behind = own(read);
  CHECK(status_of(behind) > CL_RUNNING);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(wait_for(behind));
  CHECK(value == 4);
  CHECK(status_of(blocked) == CL_COMPLETE);
}

TEST_CASE("each launch of a chain sees all that the one before wrote, in buffers and in images") {
  ON_EACH_DEVICE();
  // A card overlaps launches that fill it, and puts a kernel in steady use in a graph.
  const bool is_card = name_of(cl.device).starts_with("NVIDIA");
  const size_t side = is_card ? GENERATE(32, 640, 2048) : 16, rounds = is_card ? 100 : 6;
  const Program program = cl.build(R"(
      #define HERE (int2)(get_global_id(0), get_global_id(1))
      kernel void to_image(global const uint* in, write_only image2d_t out) {
        const int side = get_global_size(0);
        write_imageui(out, HERE, (uint4)(in[(side - 1 - HERE.y) * side + HERE.x] * 3 + 1));
      }
      kernel void to_buffer(read_only image2d_t in, global uint* out) {
        out[HERE.y * get_global_size(0) + HERE.x] = read_imageui(in, (int2)(get_global_size(0) - 1 - HERE.x, HERE.y)).x;
      }
      kernel void reverse(global const uint* in, global uint* out) {
        out[get_global_id(0)] = in[get_global_size(0) - 1 - get_global_id(0)] + 7;
      })");
  std::vector<uint32_t> values = noise<uint32_t>(side * side);
  const Mem first = cl.buffer(values), second = cl.buffer(values),
            image = cl.image({CL_R, CL_UNSIGNED_INT32}, side, side);
  const Kernel to_image = make(clCreateKernel, program, "to_image"),
               to_buffer = make(clCreateKernel, program, "to_buffer"),
               reverse = make(clCreateKernel, program, "reverse");
  Session::set_args(to_image, first, image);
  Session::set_args(to_buffer, image, second);
  Session::set_args(reverse, second, first);
  uint32_t factor = 1, addend = 0;
  for (size_t round = 0; round < rounds; ++round) {
    check(cl.enqueue(to_image, {{side, side}}));
    check(cl.enqueue(to_buffer, {{side, side}}));
    check(cl.enqueue(reverse, {{side * side}}));
    factor *= 3;
    addend = addend * 3 + 8;
  }
  for (uint32_t& value : values) value = value * factor + addend;
  CHECK((cl.read<uint32_t>(first) == values));
}

// It leaves the card useless to its process, so it runs only when it is named.
TEST_CASE("a wild address on a card fails the event with a reason, and the host lives on", "[.]") {
  Session cl;
  std::string heard;
  cl.context = make(
      clCreateContext, nullptr, 1, &cl.device,
      +[](const char* reason, const void*, size_t, void* text) { *static_cast<std::string*>(text) += reason; }, &heard);
  cl.queue = make(clCreateCommandQueueWithProperties, cl.context, cl.device, nullptr);
  const Kernel kernel = cl.kernel("kernel void run(ulong address) { *(global int*)address = 1; }");
  Session::set_args(kernel, cl_ulong{64});
  cl_event event = nullptr;
  check(cl.enqueue(kernel, {{1}}, &event));
  const Event owned = own(event);
  CHECK(clWaitForEvents(1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(status_of(event) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(heard, Catch::Contains("illegal memory access"));
}

TEST_CASE("a launch has ordered times and counters") {
  ON_EACH_DEVICE(CL_QUEUE_PROFILING_ENABLE);
  const Kernel add = cl.kernel(add_source);
  const Mem buffer = cl.buffer(512);
  Session::set_args(add, buffer, 1);
  cl_event raw = nullptr;
  check(cl.enqueue(add, {{128}, {32}}, &raw));
  const Event event = own(raw);
  check(wait_for(event));
  std::vector<cl_ulong> times;
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    times.push_back(ask<cl_ulong>(clGetEventProfilingInfo, event, name));
  }
  CHECK(std::ranges::is_sorted(times));
  cruller_counters counters{};
  check(cruller_get_counters(event, &counters, sizeof counters));
  CHECK(counters.work_items == 128);
  CHECK(counters.group_size[0] == 32);
  CHECK(counters.nanoseconds == times[3] - times[2]);
  if (name_of(cl.device).ends_with("(simulated)")) CHECK(counters.bytes_moved == 2 * 512);
}

TEST_CASE("many threads share a context, a program and a queue") {
  ON_EACH_DEVICE();
  const Program program = cl.build(add_source);
  std::vector<std::future<bool>> results;
  results.reserve(6);
  for (int thread = 0; thread < 6; ++thread) {
    results.push_back(std::async(std::launch::async, [&, thread] {
      const auto own_queue = make(clCreateCommandQueue, cl.context, cl.device, 0);
      cl_command_queue queue = thread % 2 ? own_queue : cl.queue;
      const size_t size = 256;
      const Mem buffer = cl.buffer(4 * size);
      for (int round = 0; round < 50; ++round) {
        const Kernel add = make(clCreateKernel, program, "run");
        Session::set_args(add, buffer, thread);
        cl_event event = nullptr;
        check(clEnqueueNDRangeKernel(queue, add, 1, nullptr, &size, nullptr, 0, nullptr, &event));
        if (const Event owned = own(event); round % 7 == 0) check(wait_for(owned));
      }
      check(clFinish(queue));
      return cl.read<int>(buffer) == std::vector<int>(size, 50 * thread);
    }));
  }
  for (auto& result : results) CHECK(result.get());
}

TEST_CASE("a forked child goes on with its parent's objects", "[no-thread-sanitizer][no-emulator]") {
  const Session cl(api_devices().front());
  const Kernel add = cl.kernel(add_source);
  const size_t size = 1 << 20;
  const Mem buffer = cl.buffer(4 * size);
  cl.run(add, {{size}}, buffer, 1);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(cl.enqueue(add, {{size}}) == CL_SUCCESS && cl.read<int>(buffer) == std::vector<int>(size, 2) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("the trace is JSON with builds, launches and copies") {
  const TempDir folder;
  const std::string path = folder.path() / "trace.json";
  check(cruller_set("CRULLER_TRACE", path.c_str()));
  {
    const Session cl(api_devices().front());
    const Mem buffer = cl.buffer(64);
    cl.run(cl.kernel(add_source), {{16}}, buffer, 1);
    cl.read<int>(buffer);
  }
  check(cruller_set("CRULLER_TRACE", nullptr));
  std::set<std::string> seen;
  for (const auto& event : nlohmann::json::parse(read_file(path))) {
    if (event["ph"] == "X") seen.insert(event["cat"].get<std::string>() + " " + event["name"].get<std::string>());
  }
  CHECK(seen.contains("build build"));
  CHECK(seen.contains("launch run"));
  CHECK(seen.contains("copy read buffer"));
}

TEST_CASE("pending barriers of an out-of-order queue take memory in proportion to their number", "[no-sanitizer]") {
  const Session cl(api_devices().front(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate = make(clCreateUserEvent, cl.context);
  const Event first = marker_after(cl.queue, gate);
  const bool uses_markers = GENERATE(false, true);
  constexpr size_t count = 4000;
  const size_t before = mallinfo2().uordblks;
  for (size_t i = 0; i < count; ++i) {
    marker_after(cl.queue, uses_markers ? nullptr : first.get());
    if (!uses_markers) check(clEnqueueBarrier(cl.queue));
  }
  const Event last = marker_after(cl.queue, nullptr);
  CHECK(mallinfo2().uordblks < before + count * 2048);
  CHECK(status_of(last) > CL_RUNNING);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(wait_for(last));
  CHECK(status_of(first) == CL_COMPLETE);
}

}  // namespace
}  // namespace cruller::test
