#include "fleet/depot.h"

#include "fleet/orders.h"

namespace cruller::fleet {
namespace {

Depot::Found put_off(const std::string& cause) {
  return {.absence = cause + "; it is left alone for a while", .is_fault = true};
}

}  // namespace

std::string Depot::refuse(const Fingerprint& request, std::string_view reason, Counts::Clock::time_point start) {
  counts_.add(Event::refusal, start);
  std::string line = concat("refused ", hex_of(request).substr(0, 12), " from ", address_.url, ": ", reason);
  log_(line);
  return line;
}

Depot::Found Depot::note_fault(Backoff& backoff, const Fault& fault, Counts::Clock::time_point start) {
  backoff.fail(fault.what());
  counts_.add(Event::fault, start);
  log_(fault.what());
  return {.absence = fault.what(), .is_fault = true};
}

Depot::Found Depot::choose(std::string_view object, const Fingerprint& request, cache::Headers& headers,
                           const std::function<bool(const Statement&)>& suits, Counts::Clock::time_point start) {
  std::vector<Signed> entries;
  std::string absence = concat(address_.url, " has it only for other headers, or from another compiler");
  try {
    entries = read_object(object);
  } catch (const Error& error) {
    absence = refuse(request, error.what(), start);
  }
  for (const Signed& entry : entries) {
    Statement statement;
    try {
      statement = verify(entry, trusted_, request);
    } catch (const Error& error) {
      absence = refuse(request, error.what(), start);
      continue;
    }
    if (!suits(statement)) continue;
    if (auto lookups = statement.provenance.holds_for(headers)) return {std::move(statement), std::move(*lookups)};
  }
  return {.absence = absence};
}

Depot::Found Depot::find(const wire::Request& request, cache::Headers& headers, std::string_view compiler) {
  if (const std::string cause = reading_.obstacle(); !cause.empty()) return put_off(cause);
  const auto start = Counts::Clock::now();
  const Fingerprint name = fingerprint_of(request);
  Found found{.absence = concat(address_.url, " does not have it")};
  std::optional<std::string> object;
  try {
    object = remote_->get(hex_of(name));
  } catch (const Fault& fault) {
    return note_fault(reading_, fault, start);
  } catch (const TooLarge& error) {
    found.absence = refuse(name, error.what(), start);
  }
  reading_.succeed();
  const auto suits = [&](const Statement& statement) {
    return statement.response.ok && statement.response.cacheable &&
           (compiler.empty() || statement.compiler == compiler);
  };
  if (object) found = choose(*object, name, headers, suits, start);
  counts_.add(found.statement ? Event::hit : Event::miss, start);
  return found;
}

Depot::Found Depot::order(wire::Request request, cache::Headers& headers, std::chrono::seconds patience) {
  if (const std::string cause = ordering_.obstacle(); !cause.empty()) return put_off(cause);
  const auto start = Counts::Clock::now();
  const Fingerprint name = fingerprint_of(request);
  request.emit.clear();
  Order order{std::move(request), {}};
  for (;;) {
    std::string object;
    try {
      object = await_answer(address_, order, start + patience);
    } catch (const Fault& fault) {
      return note_fault(ordering_, fault, start);
    } catch (const Error& error) {
      counts_.add(Event::request, start);
      return {.absence = error.what()};
    }
    ordering_.succeed();
    Found found = choose(object, name, headers, [](const Statement&) { return true; }, start);
    const size_t known = order.files.size();
    for (const std::string& path : found.statement ? found.statement->wanted : std::vector<std::string>()) {
      if (std::ranges::count(order.files, path, &Order::File::path) == 0)
        order.files.push_back({path, headers.text(path)});
    }
    if (order.files.size() > known) continue;
    counts_.add(Event::request, start);
    if (found.statement && !found.statement->wanted.empty())
      return {.absence = refuse(name, "it answers an earlier order", start)};
    return found;
  }
}

void Depot::store(const Fingerprint& request, Signed entry) const {
  std::string old;
  try {
    old = remote_->get(hex_of(request)).value_or("");
  } catch (const TooLarge&) {
    old.clear();  // No box would read it.
  }
  remote_->put(hex_of(request), add_to_object(old, std::move(entry)));
}

}  // namespace cruller::fleet
