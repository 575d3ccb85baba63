#include "measure.h"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "common/serial.h"

namespace cruller::bench {
namespace {

using namespace test;

constexpr unsigned time_limit_seconds = 60;

double best_seconds(const Session& session, const std::function<void()>& enqueue) {
  auto time = [&](int launches) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i) enqueue();
    check(clFinish(session.queue));
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / launches;
  };
  double best = time(1);
  const int launches = std::max(1.0, 0.004 / best);
  for (double spent = 0; spent < 0.3;) {
    const double seconds = time(launches);
    spent += seconds * launches;
    best = std::min(best, seconds);
  }
  return best;
}

}  // namespace

Measurement measure_workload(const Workload& workload, bool is_timed) {
  const Session session;
  const Workload::Prepared prepared = workload.prepare(session);
  auto launch = [&] { check(session.enqueue(prepared.kernel, workload.grid())); };
  launch();
  Measurement result{{}, 0, prepared.read()};
  if (is_timed) result.seconds = best_seconds(session, launch);
  return result;
}

Measurement measure_image_copy() {
  constexpr size_t width = 960, height = 540, pitch = 1024, origin[3] = {}, region[3] = {width, height, 1};
  std::vector<uint16_t> rows(pitch * height), packed;
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = i * 40503;
    if (i % pitch < width) packed.push_back(rows[i]);
  }
  const Session session;
  const cl_image_format format{CL_R, CL_UNSIGNED_INT16};
  const Mem image = make(clCreateImage2D, session.context, CL_MEM_COPY_HOST_PTR, &format, width, height,
                         pitch * sizeof rows[0], static_cast<void*>(rows.data()));
  const Mem buffer = session.buffer(packed.size() * sizeof packed[0]);
  const double seconds = best_seconds(session, [&] {
    check(clEnqueueCopyImageToBuffer(session.queue, image, buffer, origin, region, 0, 0, nullptr, nullptr));
  });
  return {session.read<uint16_t>(buffer) == packed ? "" : "the copy differs from the image", seconds, {}};
}

Measurement with_driver(const std::string& icd, const std::function<Measurement()>& measure) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  std::fflush(nullptr);
  const pid_t child = file ? fork() : -1;
  if (child < 0) throw Error("cannot start a process to measure in");
  if (child == 0) {
    alarm(time_limit_seconds);
    setenv("OCL_ICD_VENDORS", icd.c_str(), 1);
    Measurement result;
    try {
      result = measure();
    } catch (const std::exception& error) {
      result.failure = error.what();
    }
    const std::string bytes = encode(result);
    _exit(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() && std::fflush(file.get()) == 0 ? 0
                                                                                                                 : 1);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) return {"it crashed or ran out of time", 0, {}};
  std::string bytes(lseek(fileno(file.get()), 0, SEEK_END), 0);
  bytes.resize(std::max<ssize_t>(pread(fileno(file.get()), bytes.data(), bytes.size(), 0), 0));
  return decode<Measurement>(bytes, "a measurement");
}

}  // namespace cruller::bench
