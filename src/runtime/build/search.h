// The part of a build that every program has: the search of bundles, and the result that it adds up to.
#pragma once

#include <functional>
#include <optional>

#include "cache/bundle.h"
#include "runtime/build/builder.h"

namespace cruller::build {

/// Runs a step as a span of CRULLER_TRACE. The step returns whether it gave a binary.
bool traced(std::string_view name, const std::function<bool()>& step);

class Search {
 public:
  /// Any `bundles` take the place of this machine's.
  Search(const wire::Request& request, cache::Headers& headers, std::span<const cache::Bundle> bundles = {})
      : request_(request), headers_(headers), bundles_(bundles), keys_(cache::keys_of(request)) {}

  const cache::Keys& keys() const { return keys_; }
  /// The request's key, and then its keys for older targets that the device runs too.
  std::vector<Digest> usable_keys() const;
  /// A header that cannot be read is a difference. The compile will complain of it, if it comes to need it.
  bool serves(const cache::Entry& entry);

  /// The key of the result's variants, unless it can have none.
  std::optional<Digest> key_of_variants() const;
  /// Every bundle's entries of one key.
  std::vector<cache::Entry> bundled(const Digest& key);

  // Each of these returns whether the result has a binary now.
  bool search_bundles();
  /// Takes the entry that the search of bundles passed over only because none of its headers is here.
  bool adopt_headerless();
  bool adopt(const cache::Entry& entry, Origin origin, const std::string& place);

  /// Why nothing served, given the same program's entries elsewhere than in bundles.
  std::string explain(const std::string& compiler, std::vector<cache::Entry> neighbours);

  /// For CRULLER_LOG=cache.
  void say(std::string_view event, std::string_view detail) const;
  /// For that and for the build log.
  void note(const std::string& text);
  void fail(Status status, const std::string& cause);
  /// The result, with the notes in its log.
  Result finish();

  Result result;

 private:
  void open_bundles();
  void each_bundle(const std::function<bool(const cache::Bundle&)>& visit_until);

  const wire::Request& request_;
  cache::Headers& headers_;
  std::span<const cache::Bundle> bundles_;
  std::optional<std::vector<cache::Bundle>> own_bundles_;  ///< This machine's, once they are open.
  const cache::Keys keys_;
  std::optional<cache::Entry> headerless_;
  std::vector<std::string> notes_;
};

}  // namespace cruller::build
