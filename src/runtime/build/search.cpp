#include "runtime/build/search.h"

#include <algorithm>

#include "cache/location.h"
#include "cache/matching.h"
#include "common/facts.h"
#include "common/settings.h"
#include "runtime/system.h"
#include "runtime/trace.h"

namespace cruller::build {

bool traced(std::string_view name, const std::function<bool()>& step) {
  const uint64_t start = now_ns();
  const bool success = step();
  if (tracing()) trace_span("cache", name, start, success ? "gave a binary" : "gave none");
  return success;
}

std::vector<Digest> Search::usable_keys() const {
  if (request_.action == Action::specialise) return {keys_.request};  // Another target's code may round otherwise.
  std::vector<Digest> keys;
  for (const Target* target : targets_that_run_on(find_target(request_.target))) {
    keys.push_back(cache::request_key(keys_.source, request_.options, target->name));
  }
  return keys;
}

bool Search::serves(const cache::Entry& entry) {
  if (entry.options != request_.options) return false;
  try {
    return !headers_.first_changed(entry.lookups);
  } catch (const Error&) {
    return false;
  }
}

void Search::open_bundles() {
  std::vector<cache::Bundle>& bundles = own_bundles_.emplace();
  const auto attempt = [&](const auto& open) {
    try {
      bundles.push_back(open());
    } catch (const Error& error) {
      note(error.what());
    }
  };
  for (const std::string_view bytes : memory_bundles()) attempt([&] { return cache::Bundle::in_memory(bytes); });
  for (const std::string& path : cache::configured_bundles()) attempt([&] { return cache::Bundle::open_file(path); });
  bundles_ = bundles;
}

void Search::each_bundle(const std::function<bool(const cache::Bundle&)>& visit_until) {
  if (bundles_.empty() && !own_bundles_) open_bundles();
  for (const cache::Bundle& bundle : bundles_) {
    try {
      if (visit_until(bundle)) return;
    } catch (const Error& error) {
      note(error.what());
    }
  }
}

std::optional<Digest> Search::key_of_variants() const {
  if (!result.binary.seed || specialising() == Specialising::off) return std::nullopt;
  return cache::keys_of(variant_request({*result.binary.seed, result.binary.target}, "")).request;
}

std::vector<cache::Entry> Search::bundled(const Digest& key) {
  std::vector<cache::Entry> entries;
  each_bundle([&](const cache::Bundle& bundle) {
    std::ranges::move(bundle.find(key), std::back_inserter(entries));
    return false;
  });
  return entries;
}

bool Search::search_bundles() {
  std::vector<cache::Entry> others;
  const std::vector<Digest> keys = usable_keys();
  each_bundle([&](const cache::Bundle& bundle) {
    std::vector<cache::Entry> entries;
    for (const Digest& key : keys) std::ranges::move(bundle.find(key), std::back_inserter(entries));
    for (cache::Entry& entry : entries) {
      if (serves(entry) && adopt(entry, Origin::bundle, bundle.name())) return true;
      if (std::ranges::count(others, entry.lookups, &cache::Entry::lookups) == 0) others.push_back(std::move(entry));
    }
    return false;
  });
  if (result.status == Status::ok) return true;
  if (others.empty() || request_.action == Action::specialise) return false;
  const BuildOptions options = parse_build_options(request_.options, request_.action);
  if (const cache::Entry* entry = cache::find_without_headers(others, options, headers_)) headerless_ = *entry;
  return false;
}

bool Search::adopt(const cache::Entry& entry, Origin origin, const std::string& place) {
  try {
    cache::Product product = entry.unpack_product();
    result.binary = entry.binary_of(product);
    result.log = std::move(product.log);
  } catch (const Error& error) {
    note(concat(place, ": ", error.what()));
    return false;
  }
  result.status = Status::ok;
  result.origin = origin;
  if (logs("cache"))
    say("hit", concat("in ", place, entry.target == request_.target ? "" : ", as built for " + entry.target));
  result.entry = entry;
  return true;
}

void Search::note(const std::string& text) {
  if (std::ranges::find(notes_, text) != notes_.end()) return;
  notes_.push_back(text);
  say("note", text);
}

void Search::say(std::string_view event, std::string_view detail) const {
  log_line("cache", concat(event, " ", to_hex(keys_.request).substr(0, 12), " for ", request_.target, ": ", detail));
}

bool Search::adopt_headerless() {
  return headerless_ && adopt(*headerless_, Origin::bundle, "a bundle, whose headers are not on this machine");
}

std::string Search::explain(const std::string& compiler, std::vector<cache::Entry> neighbours) {
  if (request_.action == Action::specialise) return concat("new variant ", facts_in(request_.options));
  each_bundle([&](const cache::Bundle& bundle) {
    for (cache::Entry& entry : bundle.entries()) {
      entry.compiler = compiler;  // A bundle serves whichever compiler made it.
      if (entry.keys.source == keys_.source) neighbours.push_back(std::move(entry));
    }
    return false;
  });
  if (neighbours.empty() && !notes_.empty()) return notes_.back();
  return cache::explain_miss(request_, compiler, neighbours, headers_);
}

void Search::fail(Status status, const std::string& cause) {
  result.status = status;
  result.log += concat("error: ", cause, "\n");
}

Result Search::finish() {
  for (const std::string& text : notes_) result.log += concat("note: ", text, "\n");
  return std::move(result);
}

}  // namespace cruller::build
