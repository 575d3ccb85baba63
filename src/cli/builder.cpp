// cruller builder: takes a fleet's orders, and compiles, signs and stores them.
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "cli/fleet_options.h"
#include "cli/output.h"
#include "cli/shared_compiles.h"
#include "fleet/orders.h"
#include "runtime/build/job.h"

namespace cruller::cli {
namespace {

class FleetBuilder {
 public:
  explicit FleetBuilder(const Arguments& arguments)
      : key_(fleet::SecretKey::read(arguments.signing_key)),
        limits_(compile_limits(arguments)),
        // The look before each compile is no box's hit or miss.
        depot_(remote_address(arguments, Hurry::pipeline), {key_.public_key()}, uncounted_, [](const std::string&) {}) {
    if (!depot_.address().is_redis())
      throw UsageError("a builder takes its orders from Redis, so it needs a redis:// store");
  }

  const std::string& url() const { return depot_.address().url; }
  unsigned workers() const { return limits_.workers; }

  [[noreturn]] void work() {
    using namespace std::chrono_literals;
    for (auto pause = 100ms;; pause = std::min(2 * pause, 2000ms)) {
      const auto start = fleet::Counts::Clock::now();
      try {
        for (fleet::OrderDesk desk(depot_.address());; pause = 100ms) {
          if (const auto taken = desk.take()) attend(desk, *taken);
        }
      } catch (const std::exception& error) {
        local_counts().add(fleet::Event::fault, start);
        tell(error.what());
      }
      std::this_thread::sleep_for(fleet::with_jitter(pause));
    }
  }

 private:
  void attend(fleet::OrderDesk& desk, const fleet::OrderDesk::Taken& taken) {
    if (!taken.order) {
      tell("threw away an order that is damaged, or of a later version");
      return desk.finish(taken, "");
    }
    auto answer = std::async(std::launch::async, [&] { return answer_to(*taken.order); });
    while (answer.wait_for(fleet::lease / 5) != std::future_status::ready) desk.hold(taken);
    desk.finish(taken, answer.get());
  }

  std::string answer_to(const fleet::Order& order) {
    const fleet::Fingerprint name = fleet::fingerprint_of(order.request);
    fleet::Statement statement{{name, {}}, {}, {}};
    try {
      statement = fulfil(order);
      const fleet::Signed entry = fleet::sign(statement, key_);
      std::string answer = fleet::add_to_object("", entry);
      if (statement.response.ok && statement.response.cacheable) depot_.store(name, entry);
      return answer;
    } catch (const fleet::Fault&) {
      throw;
    } catch (const Error& error) {
      tell("failed ", fleet::hex_of(name).substr(0, 12), ": ", depot_.address().quote(error.what()));
      statement.response = {};
      statement.response.log = concat("error: ", error.what(), "\n");
      return fleet::write_object({fleet::sign(statement, key_)});
    }
  }

  fleet::Statement fulfil(const fleet::Order& order) {
    if (order.request.action > Action::specialise || order.request.language > wire::Language::bitcode ||
        !order.request.emit.empty())
      throw Error("the order is of an unknown kind");
    std::vector<std::string> wanted;
    const auto from_order = [&](const std::string& path) -> std::optional<std::string> {
      const auto file = std::ranges::find(order.files, path, &fleet::Order::File::path);
      if (file != order.files.end()) return file->text;
      wanted.push_back(path);  // Taken as absent for now, so that one round finds every place that is searched.
      return std::nullopt;
    };
    const fleet::Fingerprint name = fleet::fingerprint_of(order.request);
    const build::LocalCompiler compiler = build::find_local_compiler();

    // A box may have looked just before another builder stored it.
    cache::Headers looked_at(from_order);
    if (auto found = depot_.find(order.request, looked_at, compiler.id).statement; found && wanted.empty())
      return std::move(*found);
    wanted.clear();

    const auto start = fleet::Counts::Clock::now();
    cache::Headers headers(from_order);
    const auto worker = build::Connection::start(compiler, limits_.memory);
    worker->send(build::with_seed(order.request), limits_.time);
    build::Compiled compiled = build::await_compile(*worker, headers);
    if (!wanted.empty()) return {{name, {}}, compiled.compiler_id, {}, wanted};
    local_counts().add(fleet::Event::compile, start);
    tell(compiled.response.ok ? "compiled " : "failed ", fleet::hex_of(name).substr(0, 12));
    return {fleet::provenance_of(order.request, compiled.lookups, headers), compiled.compiler_id,
            std::move(compiled.response)};
  }

  const fleet::SecretKey key_;
  const SharedCompiles::Limits limits_;
  fleet::Counts uncounted_{""};
  fleet::Depot depot_;
};

}  // namespace

int builder(const Arguments& arguments) {
  FleetBuilder builder(arguments);
  if (const std::string absence = build::find_local_compiler().absence; !absence.empty()) throw Error(absence);
  sigset_t stops;
  sigemptyset(&stops);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&stops, signal);
  sigprocmask(SIG_BLOCK, &stops, nullptr);
  for (unsigned i = 0; i < builder.workers(); ++i) std::thread([&] { builder.work(); }).detach();
  tell("building for ", builder.url());
  int signal = 0;
  sigwait(&stops, &signal);
  _exit(0);  // Other builders take over what it held.
}

}  // namespace cruller::cli
