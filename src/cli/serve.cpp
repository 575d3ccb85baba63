#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <csignal>
#include <set>
#include <thread>

#include "cli/commands.h"
#include "cli/fleet_options.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/shared_compiles.h"

namespace cruller::cli {
namespace {

constexpr int most_clients = 256;  ///< One more is turned away, and starts a compiler of its own.
constexpr auto client_patience = std::chrono::seconds(10);

/// Who may use the service.
class Guests {
 public:
  explicit Guests(const Arguments& arguments) {
    for (const std::string& name : arguments.allowed_users) {
      const passwd* user = getpwnam(name.c_str());
      users_.insert(user ? user->pw_uid : number_of(name, "user"));
    }
    for (const std::string& name : arguments.allowed_groups) {
      const group* found = getgrnam(name.c_str());
      groups_.insert(found ? found->gr_gid : number_of(name, "group"));
    }
  }

  bool are_others() const { return users_.size() > (geteuid() ? 2U : 1U) || !groups_.empty(); }

  bool admit(int socket, const ucred& peer) const {
    std::vector<gid_t> groups(NGROUPS_MAX);
    socklen_t size = groups.size() * sizeof(gid_t);
    groups.resize(getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) == 0 ? size / sizeof(gid_t) : 0);
    groups.push_back(peer.gid);
    return users_.contains(peer.uid) ||
           std::ranges::any_of(groups, [&](gid_t group) { return groups_.contains(group); });
  }

 private:
  static uint32_t number_of(const std::string& name, const char* kind) {
    uint32_t number = 0;
    const auto [end, problem] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (problem != std::errc() || *end) throw UsageError("there is no ", kind, " '", name, "'");
    return number;
  }

  std::set<uid_t> users_{0, geteuid()};
  std::set<gid_t> groups_;
};

/// As sd_listen_fds(3) says.
Descriptor socket_from_systemd() {
  const char* process = std::getenv("LISTEN_PID");
  const char* count = std::getenv("LISTEN_FDS");
  if (!process || !count || process != std::to_string(getpid()) || count != std::string_view("1")) {
    throw UsageError("serve needs --socket PATH, or one socket from systemd");
  }
  return Descriptor(3);
}

Descriptor listen_at(const std::string& path, mode_t mode) {
  const sockaddr_un address = build::socket_address(path);
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  const auto open_socket = [] { return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)); };
  if (struct stat status{}; lstat(path.c_str(), &status) == 0) {
    if (!S_ISSOCK(status.st_mode)) throw Error("cannot listen at ", path, ": a file is in the way");
    if (connect(open_socket().get(), generic, sizeof address) == 0 || errno != ECONNREFUSED) {
      throw Error("cannot listen at ", path, ": another service does");
    }
    unlink(path.c_str());  // Left by a service that was killed.
  }
  Descriptor listener = open_socket();
  const mode_t mask = umask(~mode & 0777);
  const bool bound = bind(listener.get(), generic, sizeof address) == 0;
  umask(mask);
  if (!bound || listen(listener.get(), SOMAXCONN) != 0) throw Error("cannot listen at ", path, ": ", system_cause());
  return listener;
}

class Service {
 public:
  explicit Service(const Arguments& arguments)
      : arguments_(arguments), guests_(arguments), compiles_(compile_limits(arguments)) {
    if (has_remote(arguments) || arguments.request || !arguments.trusted.empty())
      depot_ = open_depot(arguments, Hurry::box, trusted_keys(arguments));
  }

  bool serves_others() const { return guests_.are_others(); }

  void take(Descriptor client) {
    if (clients_ >= most_clients) return;
    ++clients_;
    try {
      std::thread([this, client = std::move(client)]() mutable {
        attend(wire::Channel(std::move(client)));
        --clients_;
      }).detach();
    } catch (const std::system_error&) {
      --clients_;
    }
  }

 private:
  void attend(wire::Channel channel) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(channel.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return;
    const std::string who = concat("user ", peer.uid, ", process ", peer.pid, ": ");
    bool asked = false;
    try {
      channel.set_time_limit(client_patience);
      if (!guests_.admit(channel.descriptor(), peer)) {
        wire::Response refusal;
        refusal.log = concat("user ", peer.uid, " is not among those of --allow-user and --allow-group");
        tell(who, "refused");
        return channel.send(refusal);
      }
      // Found anew each time, so that the service outlives an upgrade.
      const build::LocalCompiler compiler = build::find_local_compiler();
      // With no compiler there is no id, and then any compiler's entry in a client's cache serves it.
      const bool must_ask = compiler.id.empty() && !(depot_ && !compiler.absence.empty());
      const std::string id = must_ask ? build::Connection::start(compiler)->compiler_id() : compiler.id;
      channel.send(wire::Hello{wire::version, id});
      const wire::Message message = channel.receive();
      asked = true;
      const auto request = message.as<wire::Request>();
      cache::Headers headers([&](const std::string& path) {
        channel.set_time_limit(client_patience);
        return channel.ask_for_file(path);
      });
      const auto [how, response] = answer(compiler, id, request, headers);
      if (how) tell(who, how, " ", to_hex(cache::keys_of(request).request).substr(0, 12));
      channel.set_time_limit(client_patience);
      channel.send(response);
    } catch (const std::exception& error) {
      // A client that finds its entry in the cache needs only the hello, and leaves.
      if (asked || !dynamic_cast<const wire::Closed*>(&error)) tell(who, error.what());
    }
  }

  /// A word for the log, and the response.
  std::pair<const char*, wire::Response> answer(const build::LocalCompiler& compiler, const std::string& id,
                                                const wire::Request& request, cache::Headers& headers) {
    wire::Response response;
    if (request.emit == wire::counts_stage) {
      response.emitted = encode(local_counts().totals());
      return {nullptr, response};
    }
    std::string absence = compiler.absence;
    if (depot_ && request.source_name.empty() && (request.emit.empty() || request.emit == wire::seed_stage)) {
      fleet::Depot::Found found = absence.empty() ? depot_->find(request, headers, id) : fetch_any(request, headers);
      if (found.statement) {
        response = std::move(found.statement->response);
        if (request.emit.empty()) response.emitted.clear();
        return {response.ok ? "fetched" : "failed", response};
      }
      if (!absence.empty()) absence = concat("this machine has no compiler, and ", found.absence);
    }
    if (!absence.empty()) {
      response.log = concat("error: ", absence, "\n");
      return {"missed", response};
    }
    const auto start = fleet::Counts::Clock::now();
    SharedCompiles::Outcome outcome = compiles_.compile(compiler, request, headers);
    if (!outcome.shared && depot_) local_counts().add(fleet::Event::compile, start);
    return {outcome.shared ? "shared" : outcome.response.ok ? "compiled" : "failed", std::move(outcome.response)};
  }

  /// Code for an older processor is slower, so it comes last. A variant's target is its general binary's.
  fleet::Depot::Found fetch_any(wire::Request request, cache::Headers& headers) {
    fleet::Depot::Found found = fetch(*depot_, arguments_, request, headers);
    const auto target = std::ranges::find(all_targets(), request.target, &Target::name);
    if (found.statement || request.action == Action::specialise || target == all_targets().end()) return found;
    const std::vector<const Target*> usable = targets_that_run_on(*target);
    for (const Target* older : std::span(usable).subspan(1)) {
      request.target = older->name;
      if (fleet::Depot::Found other = depot_->find(request, headers); other.statement) return other;
    }
    return found;
  }

  const Arguments& arguments_;
  const Guests guests_;
  SharedCompiles compiles_;
  std::unique_ptr<fleet::Depot> depot_;
  std::atomic<int> clients_ = 0;
};

}  // namespace

int serve(const Arguments& arguments) {
  Service service(arguments);
  if (const std::string absence = build::find_local_compiler().absence; !absence.empty() && !has_remote(arguments))
    throw Error(absence);

  std::signal(SIGPIPE, SIG_IGN);
  sigset_t stops;
  sigemptyset(&stops);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&stops, signal);
  sigprocmask(SIG_BLOCK, &stops, nullptr);
  const std::string path = arguments.socket.substr(arguments.socket.starts_with("unix:") ? 5 : 0);
  const Descriptor listener =
      path.empty() ? socket_from_systemd() : listen_at(path, service.serves_others() ? 0666 : 0600);
  const Descriptor stop(signalfd(-1, &stops, SFD_CLOEXEC));
  tell("serving at ", path.empty() ? "the socket from systemd" : path);

  for (pollfd watched[] = {{listener.get(), POLLIN, 0}, {stop.get(), POLLIN, 0}}; !watched[1].revents;) {
    if (poll(watched, 2, -1) <= 0 || !watched[0].revents) continue;
    if (Descriptor client{accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      service.take(std::move(client));
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // Out of descriptors, until a client leaves.
    }
  }
  if (!path.empty()) unlink(path.c_str());
  _exit(0);  // Workers end when their sockets close, and clients go on with compilers of their own.
}

}  // namespace cruller::cli
