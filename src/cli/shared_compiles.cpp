#include "cli/shared_compiles.h"

#include <algorithm>
#include <set>

#include "cli/inputs.h"

namespace cruller::cli {
namespace {

/// A client that missed its cache just before another filled it arrives just after the compile.
constexpr auto time_to_keep_result = std::chrono::seconds(30);
constexpr size_t most_kept_results = 64;

}  // namespace

SharedCompiles::Limits compile_limits(const Arguments& arguments) {
  try {
    return {job_count(arguments), std::chrono::seconds(arguments.time_limit),
            cache::parse_size(arguments.memory_limit)};
  } catch (const Error& error) {
    throw UsageError("--memory-limit: ", error.what());
  }
}

SharedCompiles::Outcome SharedCompiles::compile(const build::LocalCompiler& compiler, const wire::Request& request,
                                                cache::Headers& headers) {
  const Digest key = hash_fields({compiler.id, encode(request)});
  std::unique_lock lock(mutex_);
  forget_old_flights();
  for (std::set<std::shared_ptr<Flight>> tried;;) {
    const auto found = std::ranges::find_if(
        flights_, [&](const auto& flight) { return flight->key == key && !tried.contains(flight); });
    if (found == flights_.end()) break;
    const std::shared_ptr<Flight> flight = *tried.insert(*found).first;
    changed_.wait(lock, [&] { return flight->landed; });
    lock.unlock();
    // Up to the first difference, these are the very queries that this client's own compile would make, so it learns
    // nothing of the other's files.
    if (flight->result && !headers.first_changed(flight->result->lookups)) return {flight->result->response, true};
    lock.lock();
  }

  const auto flight = flights_.emplace_back(std::make_shared<Flight>());
  flight->key = key;
  changed_.wait(lock, [&] { return busy_workers_ < limits_.workers; });
  ++busy_workers_;
  lock.unlock();
  try {
    land(flight, run_worker(compiler, request, headers));
  } catch (...) {
    land(flight, std::nullopt);
    throw;
  }
  return {flight->result->response, false};
}

build::Compiled SharedCompiles::run_worker(const build::LocalCompiler& compiler, const wire::Request& request,
                                           cache::Headers& headers) {
  const auto worker = build::Connection::start(compiler, limits_.memory);
  build::Compiled compiled;
  bool asking_client = false;
  try {
    worker->send(request, limits_.time);
    compiled.response = worker->await([&](const std::string& path) {
      asking_client = true;
      compiled.lookups.push_back(headers.look_up(path));
      asking_client = false;
      return headers.text(path);
    });
  } catch (const Error& error) {
    if (asking_client) throw;
    compiled.response.log = concat("error: ", error.what(), "\n");
  }
  return compiled;
}

void SharedCompiles::land(const std::shared_ptr<Flight>& flight, std::optional<build::Compiled> result) {
  const std::lock_guard lock(mutex_);
  --busy_workers_;
  flight->landed = true;
  flight->result = std::move(result);
  flight->time = std::chrono::steady_clock::now();
  if (!flight->result || !flight->result->response.ok || !flight->result->response.cacheable)
    std::erase(flights_, flight);
  changed_.notify_all();
}

void SharedCompiles::forget_old_flights() {
  const auto oldest = std::chrono::steady_clock::now() - time_to_keep_result;
  size_t surplus = flights_.size() - std::min(flights_.size(), most_kept_results);
  std::erase_if(flights_, [&](const auto& flight) {
    if (!flight->landed || (surplus == 0 && flight->time > oldest)) return false;
    surplus -= surplus > 0;
    return true;
  });
}

}  // namespace cruller::cli
