// The writable cache: a folder with one SQLite database, `cache.db`, and the times of use, `cache.used`.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cache/database.h"
#include "cache/entry.h"
#include "cache/location.h"

namespace cruller::cache {

inline constexpr int64_t store_version = 1;

struct Row {
  int64_t id = 0;
  int64_t created = 0;  ///< In microseconds since 1970.
  int64_t used = 0;
  uint64_t size = 0;  ///< Of the entry and its recipe, as stored.
  Entry entry;
  std::string recipe;  ///< As write_recipe gives it. Empty if the entry came from a bundle.
  std::string damage;  ///< If not empty, why `entry` could not be read.
};

/// Each method opens and closes the database. All throw Error if the cache cannot be used, Locked and Damaged among
/// them. A cache that does not exist yet is an empty one.
class Store {
 public:
  /// `patience` is how long one method may wait for other processes.
  Store(std::string folder, std::chrono::milliseconds patience) : folder_(std::move(folder)), patience_(patience) {}

  std::string path() const { return folder_ + "/cache.db"; }

  /// Several look-ups for the price of opening the database once. Writers wait until it is gone.
  class Reading {
   public:
    /// The rows of a request's key, newest first, with neither times nor recipes.
    std::vector<Row> find(const Digest& request) const;

   private:
    friend Store;
    std::unique_ptr<Database> database_;
  };
  Reading read() const;
  std::vector<Row> find(const Digest& request) const { return read().find(request); }
  /// The newest entries of one program, whatever their options and targets.
  std::vector<Entry> neighbours(const Digest& source) const;
  void note_use(int64_t row) const;

  /// Adds the rows' entries and recipes, all or none, then evicts the least recently used until `size_limit` holds.
  /// A damaged database is replaced. Throws Error, and adds none, if they alone would pass the limit.
  void add(std::span<const Row> rows, uint64_t size_limit) const;
  /// Creates the database if there is none, so that a first `add` has less to do.
  void prepare() const;

  /// Visits every row, oldest first.
  void each(const std::function<void(Row&)>& visit) const;
  void remove(std::span<const int64_t> rows) const;
  /// SQLite's own check of the file. Throws Damaged.
  void check() const;
  /// Leaves these rows alone in the database, in one step, whatever it held and however damaged it was.
  void replace(std::span<const Row> rows) const;

 private:
  /// Null if there is no database, or it has no table yet.
  std::unique_ptr<Database> open_to_read() const;
  /// Runs `change` as one transaction.
  void write(const std::function<void(const Database&)>& change) const;
  std::unique_ptr<Database> open_if_private() const;
  std::unique_ptr<Database> open_or_create() const;
  bool has_table(const Database& database) const;
  void evict(const Database& database, uint64_t size_limit, int64_t first_new) const;
  std::string times_path() const { return folder_ + "/cache.used"; }

  std::string folder_;
  std::chrono::milliseconds patience_;
};

}  // namespace cruller::cache
