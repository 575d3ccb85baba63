#include "cache/matching.h"

#include <algorithm>

#include "common/text.h"

namespace cruller::cache {
namespace {

/// The `#include` that led to `path` spelt one of its tails, and may now find that under any of the folders.
bool found_by_any_name(const std::string& path, std::span<const std::string> folders, Headers& headers) {
  if (headers.text(path)) return true;
  for (size_t at = 0;; ++at) {
    for (const std::string& folder : folders) {
      if (headers.text(concat(folder, "/", path.substr(at)))) return true;
    }
    at = path.find('/', at);
    if (at == std::string::npos) return false;
  }
}

std::vector<std::string> option_differences(const wire::Request& request, const Entry& entry) {
  if (request.options == entry.options) return {};
  const BuildOptions now = parse_build_options(request.options, request.action);
  const BuildOptions then = parse_build_options(entry.options, request.action);
  std::vector<std::string> found;
  for (const std::string& word : now.words) {
    if (!then.has(word)) found.push_back(concat("option ", word, " was added"));
  }
  for (const std::string& word : then.words) {
    if (!now.has(word)) found.push_back(concat("option ", word, " was removed"));
  }
  if (found.empty()) found.push_back(concat("the options were in another order (", entry.options, ")"));
  return found;
}

std::vector<std::string> differences(const wire::Request& request, const std::string& compiler, const Entry& entry,
                                     Headers& headers) {
  std::vector<std::string> found = option_differences(request, entry);
  if (entry.target != request.target) found.push_back(concat("it was built for target ", entry.target));
  if (!compiler.empty() && entry.compiler != compiler) {
    found.push_back(concat("the compiler changed from ", entry.compiler.substr(0, 12), " to ", compiler.substr(0, 12)));
  }
  if (const Lookup* changed = headers.first_changed(entry.lookups)) {
    const char* how = !changed->content ? " appeared" : headers.text(changed->path) ? " changed" : " is gone";
    found.push_back(concat("header ", changed->path, how));
  }
  if (found.empty()) found.emplace_back("its entry is damaged, or of another format version");
  return found;
}

}  // namespace

const Entry* find_without_headers(std::span<const Entry> candidates, const BuildOptions& options, Headers& headers) {
  if (candidates.size() != 1 || candidates[0].optional_headers) return nullptr;
  std::vector<std::string> folders = options.values("-I");
  folders.emplace_back(".");
  const auto is_there = [&](const Lookup& lookup) {
    return lookup.content ? found_by_any_name(lookup.path, folders, headers) : headers.text(lookup.path).has_value();
  };
  return std::ranges::none_of(candidates[0].lookups, is_there) ? candidates.data() : nullptr;
}

std::string explain_miss(const wire::Request& request, const std::string& compiler, std::span<const Entry> neighbours,
                         Headers& headers) {
  std::vector<std::string> nearest;
  size_t least = SIZE_MAX;
  const Digest key = keys_of(request).request;
  for (const Entry& entry : neighbours) {
    std::vector<std::string> found = differences(request, compiler, entry, headers);
    const size_t distance = found.size() * 2 + (entry.keys.request == key ? 0 : 1);
    if (distance < least) least = distance, nearest = std::move(found);
  }
  return nearest.empty() ? "new source" : join(nearest, "; ");
}

}  // namespace cruller::cache
