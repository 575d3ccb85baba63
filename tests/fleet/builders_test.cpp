// Boxes that ask builders for what nobody foresaw.
#include "common/error.h"
#include "fleet/fleet.h"

namespace cruller::test {

TEST_CASE_METHOD(Fleet, "a box gets a kernel that nobody foresaw through a builder, and the next needs no builder") {
  RedisServer redis;
  start_builder(redis.url());
  const Box shy(*this, redis.url());
  CHECK_THAT(shy.run(1).err, Contains("no compiler") && Contains("does not have it"));
  CHECK(redis.ask({"XLEN", "cruller:orders"}) == "0\n");

  const Box first(*this, redis.url(), {"--request"});
  CHECK(first.run(1).out == sum(1, "compiled"));
  CHECK(first.count("misses") == 1);
  CHECK(first.count("requests") == 1);
  CHECK(report({"stats"})["fleet"]["compiles"] == 1);
  CHECK_THAT(cruller({"doctor", "--remote", redis.url(), "--trust", "key.pub"}).out, Contains("with a builder"));

  builders.clear();
  CHECK(shy.run(1).out == sum(1, "compiled"));
  CHECK_THAT(shy.cruller({"stats", "--prometheus"}).out,
             Contains("# TYPE cruller_hits_total counter\ncruller_hits_total 1\n"));

  const std::string calls = redis.ask({"INFO", "commandstats"});
  CHECK(shy.run(1).out == sum(1, "cached"));
  CHECK_THAT(redis.ask({"INFO", "commandstats"}), Contains(calls.substr(calls.find("cmdstat_strlen"), 26)));
}

TEST_CASE_METHOD(Fleet, "a box sends the headers that a builder asks for, and gets the log of a build that fails") {
  const RedisServer redis;
  start_builder(redis.url());
  const Box box(*this, redis.url(), {"--request"});
  CHECK(box.run(1).out == sum(1, "compiled"));
  dir.write("scale.h", "#include \"deep/more.h\"\n");
  dir.write("deep/more.h", "#if __has_include(\"last.h\")\n#include \"last.h\"\n#else\n#define SCALE 4\n#endif\n");
  CHECK(box.run(1).out == sum(1, "compiled", 4));
  dir.write("deep/last.h", "#define SCALE 5\n");
  CHECK(box.run(1).out == sum(1, "compiled", 5));
  CHECK(run_program(host_words(1) + Words{"link"}, box.how).out == sum(1, "compiled", 5));
  dir.write("deep/last.h", "#define SCALE no_such_thing\n");
  CHECK_THAT(box.run(1).err, Contains("undeclared identifier 'no_such_thing'"));

  builders.clear();
  dir.write("scale.h", "#define SCALE 3\n");
  CHECK(Box(*this, redis.url()).run(1).out == sum(1, "compiled"));
}

TEST_CASE_METHOD(Fleet, "a box with no compiler gains a variant") {
  const RedisServer redis;
  start_builder(redis.url());
  Box box(*this, redis.url(), {"--request"});
  const auto frames = [](const char* count) {
    return Words{build_dir() / "tests/variants/frames_host", count, source_dir() / "tests/variants/window.cl"};
  };
  box.how.environment["CRULLER_SPECIALISE"] = "always";
  box.how.environment["CRULLER_LOG"] = "variants";
  Process(frames("2000000000"), box.how).await_message("ready in");
  CHECK(run_program(frames("1"), box.how).out == "variant 253");
}

TEST_CASE_METHOD(Fleet, "200 boxes start together on 20 kernels, and one of two builders is killed midway") {
  constexpr int box_count = 200, kernels = 20;
  const RedisServer redis;
  std::deque<Box> boxes;
  for (int i = 0; i < box_count; ++i)
    boxes.emplace_back(*this, redis.url(), Words{"--request", "--remote-timeout", "60"});

  // The doomed builder's compiler stops at its sixth start, so that it surely holds an order when it is killed.
  const fs::path script = dir.write("compiler.sh", concat("#!/bin/sh\necho >> starts\n[ $(wc -l < starts) -lt 6 ] || "
                                                          "{ touch stuck; exec sleep 12; }\nexec '",
                                                          (build_dir() / "cruller-compiler").string(), "' \"$@\"\n"));
  fs::permissions(script, fs::perms::owner_all);
  const Process& doomed = start_builder(redis.url(), {"--compiler", script});
  const Process& survivor = start_builder(redis.url());
  survivor.signal(SIGSTOP);
  std::deque<Process> hosts;
  for (int i = 0; i < box_count; ++i) hosts.emplace_back(host_words(i % kernels), boxes[i].how);
  for (int tries = 0; tries < 6000 && !fs::exists(dir.path() / "stuck"); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  survivor.signal(SIGCONT);
  CHECK(fs::exists(dir.path() / "stuck"));
  doomed.signal(SIGKILL);

  for (int i = 0; i < box_count; ++i) {
    const Ended ended = hosts[i].wait();
    INFO(ended.err);
    REQUIRE(ended.out == sum(i % kernels, "compiled"));
  }
  const int compiles = report({"stats"})["fleet"]["compiles"];
  CHECK(compiles >= kernels);
  CHECK(compiles <= 22);
}

TEST_CASE_METHOD(Fleet, "a store that restarts empty is filled again, even under a box that is waiting") {
  RedisServer redis;
  const Process& builder = start_builder(redis.url());
  const Box box(*this, redis.url(), {"--request", "--remote-timeout", "20"});
  CHECK(box.run(1).out == sum(1, "compiled"));
  builder.signal(SIGSTOP);
  Process waiting(host_words(2), box.how);
  while (redis.ask({"XLEN", "cruller:orders"}) == "0\n") std::this_thread::sleep_for(std::chrono::milliseconds(5));
  redis.restart();
  builder.signal(SIGCONT);
  CHECK(waiting.wait().out == sum(2, "compiled"));
  CHECK(Box(*this, redis.url(), {"--request"}).run(1).out == sum(1, "compiled"));
}

TEST_CASE_METHOD(Fleet, "a builder throws rubbish away, and a box takes no answer from a stranger's builder") {
  const RedisServer redis;
  redis.ask({"XADD", "cruller:orders", "*", "order", "rubbish"});
  start_builder(redis.url()).await_message("threw away");
  fs::remove(dir.path() / "key.pub");
  must({"keygen", "-o", "other"});
  fs::rename(dir.path() / "other.pub", dir.path() / "key.pub");
  CHECK_THAT(Box(*this, redis.url(), {"--request"}).run(1).err, Contains("is not trusted"));
}

}  // namespace cruller::test
