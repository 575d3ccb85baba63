#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <thread>

#include "cache/power_cut.h"
#include "cache/samples.h"
#include "support/folders.h"

namespace cruller::test {
namespace {

constexpr size_t survivor_size = 9000;
constexpr uint64_t survivor_limit = 150'000;  ///< So small that most writes evict too.

/// The whole file is sound, each entry has the right code, and the one in constant use is still there.
void require_survived(const cache::Store& store) {
  store.check();
  store.each([](const cache::Row& row) {
    REQUIRE(row.damage.empty());
    const std::string source = cache::read_recipe(row.recipe).request.source;
    REQUIRE((code_of(row.entry) == sample_code(std::stoi(source.substr(source.rfind(' '))), survivor_size)));
  });
  REQUIRE(served_code(store, 0));
}

void write_survivor(const cache::Store& store, int number) {
  store.note_use(store.find(sample_key(0)).at(0).id);
  add_sample(store, number, survivor_size, survivor_limit);
}

}  // namespace

TEST_CASE("1,000 kills during writes leave a sound cache") {
  const TempDir dir;
  const cache::Store store(dir.path(), long_patience);
  add_sample(store, 0, survivor_size);
  std::mt19937 random(1);
  // Only a kill that leaves a journal counts: it came in the middle of a write.
  for (int kills = 0, round = 1; kills < 1000; ++round) {
    REQUIRE(round < 100'000);
    const pid_t child = fork();
    if (child == 0) {
      for (int number = round * 1000;; ++number) write_survivor(store, number);
    }
    const std::string journal = store.path() + "-journal";
    while (access(journal.c_str(), F_OK) != 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    kills += access(journal.c_str(), F_OK) == 0;
    require_survived(store);
    unlink(journal.c_str());  // One that SQLite left is of a write that had changed nothing yet.
  }
}

TEST_CASE("power cuts at each step of a write leave a sound cache") {
  const TempDir dir;
  const cache::Store store(dir.path(), long_patience);
  add_sample(store, 0, survivor_size);
  int cuts = 0;
  for (int round = 1; cuts < 500; ++round) {
    CAPTURE(round);
    bool stored = true;
    try {
      const PowerCut cut(round % 97, round);
      write_survivor(store, round);
    } catch (const Error&) {
      stored = false;
      ++cuts;
    }
    require_survived(store);
    if (stored) REQUIRE(served_code(store, round));
  }
}

TEST_CASE("a power cut during the very first write leaves a cache that works") {
  for (int round = 0; round < 60; ++round) {
    const TempDir dir;
    const cache::Store store(dir.path(), long_patience);
    {
      const PowerCut cut(round % 30, round);
      try {
        add_sample(store, 1, survivor_size);
      } catch (const Error&) {
        REQUIRE(PowerCut::happened());
      }
    }
    add_sample(store, 0, survivor_size);
    require_survived(store);
  }
}

}  // namespace cruller::test
