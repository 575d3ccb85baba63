// A thin, throwing layer over SQLite.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "common/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace cruller::cache {

/// The file's content is of no use, as when a later Cruller wrote it.
struct Unreadable : Error {
  using Error::Error;
};
/// The file is not a database, or not the one that was written.
struct Damaged : Unreadable {
  using Unreadable::Unreadable;
};
/// Another process held the database for longer than this one would wait.
struct Locked : Error {
  using Error::Error;
};

class Database;

class Statement {
 public:
  /// Moves to the next row, if there is one.
  bool next();
  int64_t integer(int column) const;
  /// Valid until `next`.
  std::string_view bytes(int column) const;

 private:
  friend class Database;
  Statement(const Database& database, const char* sql);
  void bind(int index, int64_t value);
  void bind(int index, std::string_view value);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// A connection, meant to live for one operation: a fork waits until none is open, since a child must not inherit one.
class Database {
 public:
  /// Opens a file that exists, for writing if it may be written. `patience` is for all waits on locks together.
  Database(std::string path, std::chrono::milliseconds patience);
  /// An empty one, in memory.
  Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  /// Runs statements that take no values.
  void script(const char* sql) const;

  template <class... Values>
  Statement query(const char* sql, const Values&... values) const {
    Statement statement(*this, sql);
    [[maybe_unused]] int index = 0;
    (statement.bind(++index, values), ...);
    return statement;
  }

  /// Runs one statement, and returns the first column of its first row, or 0.
  template <class... Values>
  int64_t run(const char* sql, const Values&... values) const {
    Statement statement = query(sql, values...);
    return statement.next() ? statement.integer(0) : 0;
  }

  /// Takes all of another's content in one transaction, under SQLite's locks, however damaged this file is.
  void overwrite_with(const Database& source) const;

  /// Whether the path names another file now than the one that is open.
  bool has_moved() const;

 private:
  friend class Statement;
  struct ForkBarrier {
    ForkBarrier();
    ~ForkBarrier();
  };

  void check(int result) const;
  static int on_busy(void* self, int attempts);

  ForkBarrier barrier_;
  std::string path_;
  std::chrono::steady_clock::duration patience_{};
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace cruller::cache
