#include "cache/database.h"

#include <pthread.h>
#include <sqlite3.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>
#include <thread>

#include "common/files.h"

namespace cruller::cache {
namespace {

constinit std::mutex connection_gate;
constinit std::atomic<unsigned> open_connections = 0;

void await_no_connections() {
  connection_gate.lock();
  while (open_connections > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void allow_connections() { connection_gate.unlock(); }

}  // namespace

Database::ForkBarrier::ForkBarrier() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(await_no_connections, allow_connections, allow_connections);
  const std::lock_guard lock(connection_gate);
  ++open_connections;
}

Database::ForkBarrier::~ForkBarrier() { --open_connections; }

Database::Database(std::string path, std::chrono::milliseconds patience)
    : path_(std::move(path)), patience_(patience), handle_(nullptr, sqlite3_close) {
  // Some builds of SQLite read any name that starts with "file:" as a URI.
  const std::string name = path_.starts_with('/') ? path_ : "./" + path_;
  sqlite3* handle = nullptr;
  const int result = sqlite3_open_v2(name.c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE, nullptr);
  handle_.reset(handle);
  check(result);
  sqlite3_busy_handler(handle, on_busy, this);
  // "Defense Against The Dark Arts", in SQLite's manual, asks for these on a file that may be damaged.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

Database::Database() : path_("a database in memory"), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int result = sqlite3_open_v2(":memory:", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(result);
}

int Database::on_busy(void* self, int attempts) {
  auto& patience = static_cast<Database*>(self)->patience_;
  if (patience.count() <= 0) return 0;
  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(std::chrono::microseconds(250 << std::min(attempts, 4)));
  patience -= std::chrono::steady_clock::now() - start;
  return 1;
}

void Database::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  std::string cause = sqlite3_errmsg(handle_.get());
  switch (result) {
    case SQLITE_BUSY: throw Locked(path_, " is locked by another process");
    // The statements are fixed, so only a changed schema or index can make one wrong.
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: throw Damaged(path_, " is damaged: ", cause);
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR: errno = sqlite3_system_errno(handle_.get()), cause = errno ? system_cause() : cause;
  }
  throw Error("cannot use ", path_, ": ", cause);
}

void Database::script(const char* sql) const { check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr)); }

void Database::overwrite_with(const Database& source) const {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);  // The file is taken to be empty.
  sqlite3_backup* backup = sqlite3_backup_init(handle_.get(), "main", source.handle_.get(), "main");
  if (!backup) return check(sqlite3_errcode(handle_.get()));
  const int copied = sqlite3_backup_step(backup, -1);
  const int finished = sqlite3_backup_finish(backup);
  check(copied);
  check(finished);
}

bool Database::has_moved() const {
  int moved = 0;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

Statement::Statement(const Database& database, const char* sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &handle, nullptr));
  handle_.reset(handle);
}

void Statement::bind(int index, int64_t value) { database_.check(sqlite3_bind_int64(handle_.get(), index, value)); }

void Statement::bind(int index, std::string_view value) {
  const char* data = value.empty() ? "" : value.data();  // A null pointer would bind NULL.
  database_.check(sqlite3_bind_blob64(handle_.get(), index, data, value.size(), SQLITE_TRANSIENT));
}

bool Statement::next() {
  const int result = sqlite3_step(handle_.get());
  database_.check(result);
  return result == SQLITE_ROW;
}

int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {data, data ? static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column)) : 0};
}

}  // namespace cruller::cache
