// How the CPU device divides its work.
#include <atomic>
#include <catch2/catch.hpp>

#include "cpu/tiling.h"
#include "runtime/system.h"
#include "runtime/thread_pool.h"
#include "support/folders.h"

namespace cruller::cpu {
namespace {

TEST_CASE("any division of the tiles covers each work-item once, on the tiles' bounds") {
  const Size3 global{10, 7, 5};
  const Size3 tile = GENERATE(Size3{4, 2, 2}, Size3{64, 1, 1}, Size3{1, 7, 1});
  const Tiling tiling(global, tile);
  for (size_t chunk = 1; chunk <= tiling.count(); ++chunk) {
    std::vector<int> visits(volume(global));
    for (size_t begin = 0; begin < tiling.count(); begin += chunk) {
      tiling.cover(begin, std::min(begin + chunk, tiling.count()), [&](const Span& span) {
        for (size_t i = 0; i < visits.size(); ++i) {
          const Size3 at{i % 10, i / 10 % 7, i / 70};
          const auto within = [&](int axis) {
            return span.begin[axis] % tile[axis] == 0 && span.begin[axis] <= at[axis] && at[axis] < span.end[axis];
          };
          visits[i] += within(0) && within(1) && within(2);
        }
      });
    }
    REQUIRE(visits == std::vector<int>(volume(global), 1));
  }
}

TEST_CASE("the pool runs each index once, gives a seat to one thread at a time, and passes on an exception") {
  std::vector<std::atomic<int>> runs(10'000);
  std::vector<std::atomic<int>> sitting(pool_size());
  parallel_for(runs.size(), [&](size_t index, unsigned seat) {
    runs[index] += ++sitting.at(seat);
    --sitting[seat];
  });
  CHECK(std::count(runs.begin(), runs.end(), 1) == 10'000);
  CHECK_THROWS_AS(parallel_for(100, [&](size_t index, unsigned) { runs.at(index == 77 ? SIZE_MAX : index) = 0; }),
                  std::out_of_range);
}

TEST_CASE("the tightest quota of a cgroup and its ancestors limits the threads") {
  const test::TempDir root;
  root.write("kiosk/cpu.max", "250000 100000\n");
  root.write("kiosk/player/cpu.max", "max 100000\n");
  root.write("cpu/old/cpu.cfs_quota_us", "50000\n");
  root.write("cpu/old/cpu.cfs_period_us", "100000\n");
  CHECK(cgroup_processors("0::/kiosk/player\n", root.path()) == 3);
  CHECK(cgroup_processors("4:cpuset:/kiosk\n3:cpu,cpuacct:/old\n", root.path()) == 1);
  CHECK(!cgroup_processors("0::/\n", root.path()));
}

}  // namespace
}  // namespace cruller::cpu
