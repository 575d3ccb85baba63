#include "cli/fleet_options.h"

#include <csignal>

#include "cache/location.h"
#include "cli/output.h"
#include "common/settings.h"
#include "common/text.h"
#include "runtime/build/connection.h"

namespace cruller::cli {
namespace {

std::string remote_url(const Arguments& arguments) {
  return arguments.remote.empty() ? setting(Setting::remote) : std::string(trim(arguments.remote));
}

std::string remote_password(const Arguments& arguments) {
  if (arguments.password_file.empty()) return setting(Setting::remote_password);
  std::string text = read_whole_file(arguments.password_file, size_t{1} << 20);
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark)) text.erase(0, mark.size());
  text.resize(std::min(text.size(), text.find_first_of("\r\n")));
  if (text.empty()) throw Error(arguments.password_file, " has no password on its first line");
  return text;
}

}  // namespace

bool has_remote(const Arguments& arguments) { return !remote_url(arguments).empty(); }

fleet::Address remote_address(const Arguments& arguments, Hurry hurry) {
  if (!has_remote(arguments)) throw UsageError("there is no store; give --remote URL, or set CRULLER_REMOTE");
  std::signal(SIGPIPE, SIG_IGN);  // hiredis writes to its socket as to a file.
  const std::string password = remote_password(arguments);
  try {
    fleet::Address address(remote_url(arguments), password);
    if (arguments.request && !address.is_redis())
      throw Error("builders are reached through Redis, so --request needs a redis:// store");
    address.ca_file = arguments.ca_file;
    const std::chrono::duration<double> seconds(arguments.remote_timeout.value_or(hurry == Hurry::box ? 2 : 30));
    address.time_limit = std::chrono::ceil<std::chrono::milliseconds>(seconds);
    return address;
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

std::vector<fleet::PublicKey> trusted_keys(const Arguments& arguments) {
  std::vector<fleet::PublicKey> keys;
  for (const std::string& path : arguments.trusted.empty() ? split(setting(Setting::trust), ':') : arguments.trusted)
    std::ranges::copy(fleet::read_public_keys(path), std::back_inserter(keys));
  if (keys.empty())
    throw UsageError("a store's entries are code, so they must be signed; give --trust KEY.pub, or set CRULLER_TRUST");
  return keys;
}

fleet::Counts& local_counts() {
  static fleet::Counts& counts = *new fleet::Counts(cache::configured_folder());
  return counts;
}

fleet::Totals visible_counts() {
  if (const std::string socket = build::configured_service(); !socket.empty()) {
    try {
      wire::Request request;
      request.emit = wire::counts_stage;
      const auto service = build::Connection::dial(socket);
      service->send(request, std::chrono::seconds(5));
      return decode<fleet::Totals>(service->await([](const std::string&) { return std::nullopt; }).emitted,
                                   "its answer");
    } catch (const Error& error) {
      tell("cruller: the service gave no counts: ", error.what());
    }
  }
  return local_counts().totals();
}

std::unique_ptr<fleet::Depot> open_depot(const Arguments& arguments, Hurry hurry,
                                         std::vector<fleet::PublicKey> trusted) {
  return std::make_unique<fleet::Depot>(remote_address(arguments, hurry), std::move(trusted), local_counts(),
                                        [](const std::string& line) { tell(line); });
}

fleet::Depot::Found fetch(fleet::Depot& depot, const Arguments& arguments, const wire::Request& request,
                          cache::Headers& headers) {
  fleet::Depot::Found found = depot.find(request, headers);
  const bool is_complete = request.action != Action::specialise || !request.inputs.empty();
  if (found.statement || found.is_fault || !arguments.request || !is_complete) return found;
  return depot.order(request, headers, std::chrono::seconds(arguments.builder_wait));
}

}  // namespace cruller::cli
