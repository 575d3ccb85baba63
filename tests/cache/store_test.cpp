#include "cache/store.h"

#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <set>
#include <thread>

#include "cache/samples.h"
#include "support/process.h"

namespace cruller::test {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

struct OpenCache {
  OpenCache() { add_sample(store, 0); }

  /// Another connection, as another process would have.
  auto run_sql(const char* sql) const {
    sqlite3* handle = nullptr;
    sqlite3_open(store.path().c_str(), &handle);
    REQUIRE(sqlite3_exec(handle, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
    return std::unique_ptr<sqlite3, int (*)(sqlite3*)>(handle, sqlite3_close);
  }

  TempDir dir;
  fs::path folder = dir.path() / "file:Zoë's café #1?mode=ro 100%/cache";
  cache::Store store{folder, long_patience};
};

}  // namespace

TEST_CASE_METHOD(OpenCache, "an entry comes back under its own key alone") {
  CHECK(served_code(store, 0) == sample_code(0, 3000));
  CHECK(!served_code(store, 1));
  store.check();
}

TEST_CASE("each part of a request is in its key") {
  const std::function<void(wire::Request&)> changes[] = {
      [](auto& r) { r.source += " "; },
      [](auto& r) { r.options = "-DA"; },
      [](auto& r) { r.target = "gen9"; },
      [](auto& r) { r.action = Action::compile; },
      [](auto& r) { r.language = wire::Language::spirv; },
      [](auto& r) { r.headers = {{"ab", "c"}}; },
      [](auto& r) { r.headers = {{"a", "bc"}}; },
      [](auto& r) { r.inputs = {"a", "b"}; },
      [](auto& r) { r.inputs = {"ab"}; },
  };
  std::set<Digest> keys = {sample_key(0)};
  for (const auto& change : changes) {
    wire::Request request = sample_request(0);
    change(request);
    CHECK(keys.insert(cache::keys_of(request).request).second);
  }
}

TEST_CASE("looking in a cache that does not exist makes nothing") {
  const TempDir dir;
  CHECK(!served_code({dir.path() / "cache", long_patience}, 0));
  CHECK(fs::is_empty(dir.path()));
}

TEST_CASE_METHOD(OpenCache, "a hit leaves the database as it was") {
  const std::string before = read_file(store.path());
  store.note_use(store.find(sample_key(0)).at(0).id);
  CHECK(read_file(store.path()) == before);
}

TEST_CASE_METHOD(OpenCache, "the least recently used entries are evicted") {
  constexpr uint64_t limit = 400'000;
  for (int number = 1; number < 40; ++number) {
    add_sample(store, number, 30'000, limit);
    store.note_use(store.find(sample_key(0)).at(0).id);
    REQUIRE(fs::file_size(store.path()) <= limit);
  }
  CHECK(!served_code(store, 1));
  for (int number = 32; number < 40; ++number) CHECK(served_code(store, number));

  CHECK_THROWS_WITH(add_sample(store, 99, limit, limit), Contains("CRULLER_CACHE_SIZE"));
  CHECK(served_code(store, 39));
}

TEST_CASE_METHOD(OpenCache, "one key keeps a bounded number of variants, the newest first") {
  std::vector<cache::Row> rows(100);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = sample_row(0, 10, concat(i));
  store.add(rows, cache::default_size_limit);
  const std::vector<cache::Row> found = store.find(sample_key(0));
  CHECK(found.size() == 64);
  CHECK(found.front().entry.compiler == "99");
}

TEST_CASE_METHOD(OpenCache, "the cache is private, and one that others can write is refused") {
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  CHECK(fs::status(store.path()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  const fs::path path = GENERATE(true, false) ? folder : fs::path(store.path());
  SECTION("by its mode") {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    CHECK_THROWS_WITH(served_code(store, 0), Contains(path) && Contains("other users can write"));
    CHECK_THROWS_WITH(add_sample(store, 1), Contains("other users can write"));
  }
  SECTION("by its owner") {
    if (chown(path.c_str(), nobody, 0) == 0) CHECK_THROWS_WITH(served_code(store, 0), Contains("another user"));
  }
}

TEST_CASE_METHOD(OpenCache, "a lock is waited for only so long") {
  const cache::Store hasty(folder, std::chrono::milliseconds(20));
  {
    const auto writer = run_sql("BEGIN EXCLUSIVE");
    CHECK_THROWS_AS(served_code(hasty, 0), cache::Locked);
  }
  {
    const auto reader = run_sql("BEGIN; SELECT count(*) FROM entries");
    CHECK_THROWS_AS(add_sample(hasty, 1), cache::Locked);
  }
  CHECK(served_code(hasty, 0));
}

TEST_CASE_METHOD(OpenCache, "a later version's cache is left alone") {
  run_sql("PRAGMA user_version = 2");
  const std::string before = read_file(store.path());
  CHECK_THROWS_WITH(add_sample(store, 1), Contains("format version 2"));
  CHECK(read_file(store.path()) == before);
}

TEST_CASE_METHOD(OpenCache, "an entry under another's key is not served") {
  add_sample(store, 1);
  run_sql("UPDATE entries SET entry = (SELECT entry FROM entries WHERE id = 1) WHERE id = 2");
  CHECK(!served_code(store, 1));
}

TEST_CASE_METHOD(OpenCache, "a damaged cache gives no wrong code, and heals") {
  for (int number = 1; number < 5; ++number) add_sample(store, number);
  const std::string sound = read_file(store.path());
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    std::string bytes = sound;
    const size_t at = 100 + random() % (bytes.size() - 100);
    if (round % 5 == 0) bytes.resize(round % 10 ? at : at / 4096 * 4096);
    if (round % 5 == 1) std::fill(bytes.begin() + at / 4096 * 4096, bytes.begin() + at, '\0');
    if (round % 5 == 2) bytes = sample_code(round, at);
    for (int flips = round % 5 > 2 ? 40 : 0; flips > 0; --flips)
      bytes[100 + random() % (bytes.size() - 100)] ^= 1 << random() % 8;
    dir.write(store.path(), bytes);
    CAPTURE(round);
    const int number = round % 4;
    std::optional<std::string> code;
    try {
      code = served_code(store, number);
    } catch (const cache::Damaged&) {
      code.reset();
    }
    if (!code) {
      add_sample(store, number);
      code = served_code(store, number);
    }
    REQUIRE((code == sample_code(number, 3000)));
  }
}

TEST_CASE_METHOD(OpenCache, "a damaged cache is not replaced under another process that has it open") {
  const bool is_repair = GENERATE(false, true);
  const cache::Store hasty(folder, std::chrono::milliseconds(20));
  const cache::Row row = sample_row(1);
  const auto mend = [&] { is_repair ? hasty.replace({&row, 1}) : hasty.add({&row, 1}, UINT64_MAX); };
  auto other = run_sql("PRAGMA user_version = 1000; BEGIN; SELECT count(*) FROM entries");
  const std::string before = read_file(store.path());
  CHECK_THROWS_AS(mend(), cache::Locked);
  CHECK(read_file(store.path()) == before);

  REQUIRE(sqlite3_exec(other.get(), "COMMIT", nullptr, nullptr, nullptr) == SQLITE_OK);
  mend();
  CHECK(served_code(store, 1));
  REQUIRE(sqlite3_exec(other.get(), "DELETE FROM entries", nullptr, nullptr, nullptr) == SQLITE_OK);
  CHECK(!served_code(store, 1));  // The two still share one file.
  store.check();
}

TEST_CASE_METHOD(OpenCache, "a limit on file size fails the write, and spares the process") {
  std::fflush(nullptr);  // ThreadSanitizer flushes in the child's _exit, where a long log would pass the limit.
  const pid_t child = fork();
  if (child == 0) {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    store.note_use(5000);
    try {
      add_sample(store, 1);
    } catch (const Error&) {
      _exit(0);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(served_code(store, 0));
}

TEST_CASE_METHOD(OpenCache, "a child forked while a thread writes can use the cache") {
  std::atomic<bool> done = false;
  std::thread writer([&] {
    while (!done) add_sample(store, 1);
  });
  for (int round = 0; round < 10; ++round) {
    const pid_t child = fork();
    if (child == 0) _exit(served_code(store, 0) ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
  done = true;
  writer.join();
}

TEST_CASE("sizes are read with their units") {
  CHECK(cache::parse_size("1000") == 1000);
  CHECK(cache::parse_size("256M") == 256 << 20);
  CHECK(cache::parse_size("3 KiB") == 3072);
  CHECK(cache::parse_size("2GB") == uint64_t{2} << 30);
  CHECK(cache::parse_size("500mb") == 500 << 20);
  CHECK(cache::parse_size(" 1.5G\r") == 1536 << 20);
  CHECK(cache::parse_size(".5 gib") == 512 << 20);
  CHECK(cache::parse_size("64Mi") == 64 << 20);
  CHECK(cache::parse_size("1T") == uint64_t{1} << 40);
  for (const char* text : {"", "M", "-1", "1,5G", "1.5", "1.2.3M", "nan", "1e3", "2 GG", "99999999999G"})
    CHECK_THROWS_WITH(cache::parse_size(text), Contains("not a size"));
}

}  // namespace cruller::test
