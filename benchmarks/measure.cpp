#include "measure.h"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>

#include "common/serial.h"

namespace cruller::bench {

using namespace test;

Driver::Driver(const std::string& argument) {
  const size_t equals = argument.find('=');
  if (equals == std::string::npos) throw Error("expected NAME=FILE.icd, not '", argument, "'");
  name = argument.substr(0, equals);
  vendors = std::make_shared<TempDir>();
  vendors->write("only.icd", read_file(argument.substr(equals + 1)));
}

Measurement Driver::run(const std::function<Measurement()>& measure) const {
  constexpr unsigned time_limit_seconds = 180;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  std::fflush(nullptr);
  const pid_t child = file ? fork() : -1;
  if (child < 0) throw Error("cannot start a process to measure in");
  if (child == 0) {
    alarm(time_limit_seconds);
    setenv("OCL_ICD_VENDORS", (vendors->path() / "").c_str(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    Measurement result;
    try {
      result = measure();
    } catch (const std::exception& error) {
      result.failure = error.what();
    }
    const std::string bytes = encode(result);
    const bool is_written = std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size();
    _exit(is_written && std::fflush(file.get()) == 0 ? 0 : 1);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) return {"it crashed or ran out of time", 0, {}};
  std::string bytes(lseek(fileno(file.get()), 0, SEEK_END), 0);
  bytes.resize(std::max<ssize_t>(pread(fileno(file.get()), bytes.data(), bytes.size(), 0), 0));
  return decode<Measurement>(bytes, "a measurement");
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double best_seconds(const Session& session, const std::function<void()>& enqueue) {
  const auto time_batch = [&](int commands) {
    return seconds_of([&] {
      for (int i = 0; i < commands; ++i) enqueue();
      check(clFinish(session.queue));
    });
  };
  double best = time_batch(1);
  for (double spent = 0; spent < 0.3;) {
    const int commands = std::max(1.0, 0.004 / best);
    const double seconds = time_batch(commands);
    spent += seconds;
    best = std::min(best, seconds / commands);
  }
  return best;
}

Measurement measure_workload(const Workload& workload, bool is_timed) {
  const Session session;
  const Workload::Prepared prepared = workload.prepare(session);
  auto launch = [&] { check(session.enqueue(prepared.kernel, workload.grid())); };
  launch();
  Measurement result{{}, 0, prepared.read()};
  if (is_timed) result.seconds = best_seconds(session, launch);
  return result;
}

int run_benchmark(int argc, char** argv, int (*run)(const std::vector<std::string>& arguments)) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", std::filesystem::path(argv[0]).filename().c_str(), error.what());
    return 2;
  }
}

}  // namespace cruller::bench
