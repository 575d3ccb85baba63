#include "runtime/build/variant_store.h"

#include "cache/recipe.h"
#include "common/settings.h"
#include "runtime/build/search.h"

namespace cruller::build {

std::vector<cache::Entry> cached_variants(const cache::Store& store, const cache::Store::Reading& reading,
                                          const Digest& key) {
  std::vector<cache::Entry> entries;
  try {
    for (cache::Row& row : reading.find(key)) {
      if (!row.damage.empty()) continue;
      store.note_use(row.id);
      entries.push_back(std::move(row.entry));
    }
  } catch (const Error& error) {
    log_line("variants", error.what());
  }
  return entries;
}

std::vector<cache::Entry> cached_variants(const Digest& key) {
  const std::string folder = cache::configured_folder();
  if (folder.empty()) return {};
  try {
    const cache::Store store(folder, std::chrono::milliseconds(5));
    return cached_variants(store, store.read(), key);
  } catch (const Error& error) {
    log_line("variants", error.what());
    return {};
  }
}

std::vector<cache::Entry> stored_variants(const wire::Request& request) {
  cache::Headers headers;
  Search search(request, headers);
  std::vector<cache::Entry> entries = cached_variants(search.keys().request);
  std::ranges::move(search.bundled(search.keys().request), std::back_inserter(entries));
  return entries;
}

void record_request(const wire::Request& request) {
  try {
    cache::append_to_recording(setting(Setting::record), {request, {}, {}});
  } catch (const Error& error) {
    log_line("variants", concat("a variant was not recorded: ", error.what()));
  }
}

void store_dropped_variant(const wire::Request& request) {
  const std::string folder = cache::configured_folder();
  if (folder.empty()) return;
  try {
    const cache::Store store(folder, std::chrono::seconds(1));
    for (cache::Row& row : store.find(cache::keys_of(request).request)) {
      if (!row.damage.empty() || row.entry.options != request.options) continue;
      ProgramBinary nothing;
      nothing.target = request.target;
      wire::Response response;
      response.binary = write_program_binary(nothing);
      row.entry = cache::make_entry(request, response, {}, row.entry.compiler);
      row.recipe = cache::write_recipe({request, {}, {}});
      store.add({&row, 1}, UINT64_MAX);  // It is smaller than what it replaces.
    }
  } catch (const Error& error) {
    log_line("variants", error.what());
  }
}

}  // namespace cruller::build
