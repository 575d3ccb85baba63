#include "cache/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "cache/use_times.h"
#include "common/write_guard.h"

namespace cruller::cache {
namespace {

constexpr int64_t store_application_id = 0x4352'4c52;  // "CRLR"
/// A version above this is damage, and not a later Cruller's.
constexpr int64_t highest_store_version = 63;
/// A header that changes daily must not make each hit check a longer list. It bounds a program's variants too.
constexpr int64_t editions_per_key = 64;

// `key` and `source` are the entry's Keys, `entry` is as cache/entry.h says, and `recipe` as cache/recipe.h says.
// Eviction reads only `by_source`, which is why `created` is in it.
constexpr const char* store_schema =
    "CREATE TABLE entries(id INTEGER PRIMARY KEY, key, variant, source, created, entry, recipe);"
    "CREATE UNIQUE INDEX by_key ON entries(key, variant);"
    "CREATE INDEX by_source ON entries(source, created);";

/// Of a statement whose first columns are id, key and entry.
Row read_row(const Statement& statement) {
  Row row;
  row.id = statement.integer(0);
  try {
    row.entry = read_entry(statement.bytes(2));
    if (as_bytes(row.entry.keys.request) != statement.bytes(1)) row.damage = "an entry is filed under the wrong key";
  } catch (const Error& error) {
    row.damage = error.what();
  }
  return row;
}

uint64_t bytes_in_use(const Database& database) {
  return (database.run("PRAGMA page_count") - database.run("PRAGMA freelist_count")) * database.run("PRAGMA page_size");
}

void create_table(const Database& database) {
  database.script(
      concat(store_schema, "PRAGMA application_id=", store_application_id, ";PRAGMA user_version=", store_version)
          .c_str());
}

/// Returns the least number that a row was given.
int64_t insert_rows(const Database& database, std::span<const Row> rows) {
  int64_t first = INT64_MAX;
  for (const Row& row : rows) {
    const Keys& keys = row.entry.keys;
    database.run("REPLACE INTO entries VALUES(NULL, ?, ?, ?, ?, ?, ?)", as_bytes(keys.request),
                 as_bytes(row.entry.edition()), as_bytes(keys.source), microseconds_now(), write_entry(row.entry),
                 row.recipe);
    first = std::min(first, database.run("SELECT last_insert_rowid()"));
    database.run(
        "DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE key = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        as_bytes(keys.request), editions_per_key);
  }
  return first;
}

}  // namespace

std::unique_ptr<Database> Store::open_if_private() const {
  struct stat status{};
  const auto exists = [&](const std::string& name) {
    if (stat(name.c_str(), &status) == 0) {
      require_private(name, status);
      return true;
    }
    if (errno != ENOENT) throw Error("cannot use ", name, ": ", system_cause());
    return false;
  };
  if (!exists(folder_) || !exists(path())) return nullptr;
  if (!S_ISREG(status.st_mode)) throw Damaged(path(), " is not a regular file");
  auto database = std::make_unique<Database>(path(), patience_);
  // What counts is the file that was opened, which is another if someone swapped the folder meanwhile.
  if (!exists(path()) || database->has_moved()) throw Error(path(), " was replaced while it was being opened");
  return database;
}

bool Store::has_table(const Database& database) const {
  const int64_t version = database.run("PRAGMA user_version");
  if (version == store_version) return true;
  if (version == 0 && database.run("SELECT count(*) FROM sqlite_master") == 0) return false;
  if (version > store_version && version <= highest_store_version) {
    throw Unreadable(path(), " has format version ", version, ", and this Cruller reads version ", store_version);
  }
  throw Damaged(path(), " is not a Cruller cache");
}

std::unique_ptr<Database> Store::open_to_read() const {
  auto database = open_if_private();
  if (!database) return nullptr;
  database->script("BEGIN");
  return has_table(*database) ? std::move(database) : nullptr;
}

std::unique_ptr<Database> Store::open_or_create() const {
  if (auto database = open_if_private()) return database;
  make_private_folder(folder_);
  // Opening and closing the file would drop the locks that this process's other threads hold on it.
  if (mknod(path().c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST &&
      !Descriptor(open(path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))) {
    throw Error("cannot write ", path(), ": ", system_cause());
  }
  auto database = open_if_private();
  if (!database) throw Error(path(), " was removed while it was being made");
  return database;
}

void Store::write(const std::function<void(const Database&)>& change) const {
  const WriteGuard guard;
  const auto database = open_or_create();
  // auto_vacuum counts only before the first page is written. On a later file, setting it would be a commit of its own.
  if (database->run("PRAGMA page_count") == 0) database->script("PRAGMA synchronous=OFF; PRAGMA auto_vacuum=FULL");
  // With only FULL, a power cut can bring back the journal of the last commit, which then undoes it.
  database->script("PRAGMA synchronous=EXTRA; PRAGMA secure_delete=OFF; PRAGMA cache_spill=OFF; BEGIN IMMEDIATE");
  if (!has_table(*database)) create_table(*database);
  change(*database);
  database->script("COMMIT");
}

void Store::prepare() const {
  if (access(path().c_str(), F_OK) != 0) write([](const Database&) {});
}

Store::Reading Store::read() const {
  Reading reading;
  reading.database_ = open_to_read();
  return reading;
}

std::vector<Row> Store::Reading::find(const Digest& request) const {
  std::vector<Row> rows;
  if (database_) {
    Statement found = database_->query("SELECT id, key, entry FROM entries WHERE key = ?", as_bytes(request));
    while (found.next()) rows.push_back(read_row(found));
  }
  std::ranges::sort(rows, std::greater(), &Row::id);
  return rows;
}

std::vector<Entry> Store::neighbours(const Digest& source) const {
  std::vector<Entry> entries;
  if (const auto database = open_to_read()) {
    Statement found = database->query(
        "SELECT id, key, entry FROM entries WHERE source = ? ORDER BY created DESC LIMIT 256", as_bytes(source));
    while (found.next()) {
      if (Row row = read_row(found); row.damage.empty()) entries.push_back(std::move(row.entry));
    }
  }
  return entries;
}

void Store::note_use(int64_t row) const { UseTimes::note(times_path(), row); }

void Store::add(std::span<const Row> rows, uint64_t size_limit) const {
  const auto insert = [&](const Database& database) { evict(database, size_limit, insert_rows(database, rows)); };
  try {
    write(insert);
  } catch (const Damaged&) {
    replace({});
    write(insert);
  }
}

void Store::evict(const Database& database, uint64_t size_limit, int64_t first_new) const {
  if (bytes_in_use(database) <= size_limit) return;
  const UseTimes times(times_path());
  std::vector<std::pair<int64_t, int64_t>> by_use;
  for (Statement all = database.query("SELECT id, created FROM entries INDEXED BY by_source"); all.next();) {
    const int64_t row = all.integer(0);
    if (row < first_new) by_use.emplace_back(times.last_use(row, all.integer(1)), row);
  }
  std::ranges::sort(by_use);
  for (const auto& [time, row] : by_use) {
    if (bytes_in_use(database) <= size_limit / 10 * 9) return;  // The room spares the next writes this scan.
    database.run("DELETE FROM entries WHERE id = ?", row);
  }
  if (const uint64_t needed = bytes_in_use(database); needed > size_limit) {
    throw Error(path(), " would need ", needed, " bytes, and its limit (CRULLER_CACHE_SIZE) is ", size_limit);
  }
}

void Store::each(const std::function<void(Row&)>& visit) const {
  const auto database = open_to_read();
  if (!database) return;
  const UseTimes times(times_path());
  for (Statement all = database->query("SELECT id, key, entry, recipe, created FROM entries ORDER BY id");
       all.next();) {
    Row row = read_row(all);
    row.recipe = all.bytes(3);
    row.size = all.bytes(2).size() + row.recipe.size();
    row.created = all.integer(4);
    row.used = times.last_use(row.id, row.created);
    visit(row);
  }
}

void Store::remove(std::span<const int64_t> rows) const {
  if (rows.empty()) return;
  write([&](const Database& database) {
    for (const int64_t row : rows) database.run("DELETE FROM entries WHERE id = ?", row);
  });
}

void Store::check() const {
  const auto database = open_to_read();
  if (!database) return;
  Statement verdict = database->query("PRAGMA integrity_check(1)");
  if (verdict.next() && verdict.bytes(0) != "ok") throw Damaged(path(), " is damaged: ", verdict.bytes(0));
}

// Removing or renaming a database or its journal that another process has open is a way to corrupt it ("How To Corrupt
// An SQLite Database File", 1.3 and 2.4). So the file stays, and SQLite rewrites it.
void Store::replace(std::span<const Row> rows) const {
  const WriteGuard guard;
  if (struct stat status{}; stat(path().c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    if (::remove(path().c_str()) != 0) throw Error("cannot remove ", path(), ": ", system_cause());
  }
  const auto database = open_or_create();
  const Database draft;
  draft.script("PRAGMA auto_vacuum=FULL");
  create_table(draft);
  insert_rows(draft, rows);
  database->overwrite_with(draft);
  unlink(times_path().c_str());  // The rows have new numbers.
}

}  // namespace cruller::cache
