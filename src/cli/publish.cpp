// keygen, push and pull.
#include "cache/bundle.h"
#include "cli/batch.h"
#include "cli/fleet_options.h"
#include "common/packing.h"

namespace cruller::cli {
namespace {

std::vector<cache::Entry> entries_to_push(const Arguments& arguments) {
  const Filter filter(arguments.selection);
  if (arguments.files.empty()) return entries_to_ship(open_store(), filter);
  std::vector<cache::Entry> entries;
  for (const std::string& path : arguments.files) {
    const std::string bytes = read_input(path);
    for (cache::Entry& entry : cache::Bundle::in_memory(bytes, path).entries()) {
      cache::Row row;
      row.entry = std::move(entry);
      if (filter.takes(row)) entries.push_back(std::move(row.entry));
    }
  }
  if (entries.empty()) throw Error("the bundles have no such entries");
  return entries;
}

/// The log is left out, since it quotes the source.
fleet::Statement statement_of(const cache::Entry& entry, fleet::Provenance provenance) {
  cache::check_entry(entry);
  wire::Response response;
  response.ok = response.cacheable = true;
  response.optional_headers = entry.optional_headers;
  response.binary = entry.unpack_product().binary;
  response.emitted = annex_of(entry.product, Annex::seed);
  return {std::move(provenance), entry.compiler, std::move(response)};
}

build::Result pull_task(const Batch::Task& task, fleet::Depot& depot, const Arguments& arguments,
                        const cache::Store& store) {
  const wire::Request& request = task.recipe.request;
  cache::Headers headers = task.headers();
  const fleet::Depot::Found found = fetch(depot, arguments, request, headers);
  if (!found.statement) throw Error(found.absence);
  const wire::Response& response = found.statement->response;
  if (!response.ok) return {.status = build::Status::failed, .log = response.log, .binary = {}};
  if (!response.cacheable) throw Error("the program uses __DATE__, __TIME__ or __TIMESTAMP__, so it cannot be cached");

  cache::Row row;
  row.entry = cache::make_entry(request, response, found.lookups, found.statement->compiler);
  ProgramBinary binary = row.entry.binary_of(row.entry.unpack_product());
  row.recipe = cache::write_recipe(cache::make_recipe(request, found.lookups, headers, binary));
  store.add({&row, 1}, cache::configured_size_limit());
  return {build::Status::ok, response.log, std::move(binary), build::Origin::cache, std::move(row.entry)};
}

}  // namespace

int keygen(const Arguments& arguments) {
  const fleet::SecretKey key = fleet::SecretKey::generate(arguments.output);
  tell("wrote the key ", fleet::hex_of(key.public_key()).substr(0, 12), ": keep ", arguments.output,
       " secret, and give ", arguments.output, ".pub to the boxes");
  return 0;
}

int push(const Arguments& arguments) {
  const fleet::SecretKey key = fleet::SecretKey::read(arguments.signing_key);
  const auto depot = open_depot(arguments, Hurry::pipeline, {});
  size_t pushed = 0;
  size_t unknown = 0;
  for (const cache::Entry& entry : entries_to_push(arguments)) {
    const std::optional<fleet::Provenance> provenance = fleet::provenance_in(entry);
    if (provenance) depot->store(provenance->request, fleet::sign(statement_of(entry, *provenance), key));
    ++(provenance ? pushed : unknown);
  }
  if (unknown) {
    tell("cruller: left out ", count_of(unknown, "entry", "entries"),
         " from a bundle that does not say exactly what was built; make it again with `cruller bundle`");
  }
  if (arguments.json) {
    print_json({{"pushed", pushed}, {"left_out", unknown}});
  } else {
    print("pushed ", count_of(pushed, "entry", "entries"), " to ", depot->address().url);
  }
  return unknown ? 1 : 0;
}

int pull(const Arguments& arguments) {
  const auto depot = open_depot(arguments, Hurry::pipeline, trusted_keys(arguments));
  const cache::Store store = open_store();
  Batch batch(arguments);
  for (const std::string& path : arguments.files) batch.add_file(path, read_input(path));
  batch.run([&](const Batch::Task& task) { return pull_task(task, *depot, arguments, store); });

  const size_t fetched = batch.count("cached"), failed = batch.count("failed");
  if (arguments.json) {
    print_json(
        {{"fetched", fetched}, {"failed", failed}, {"skipped", batch.count("skipped")}, {"builds", batch.as_json()}});
  } else if (!arguments.quiet) {
    print(fetched, " fetched, ", failed, " failed", batch.skipped_in_words());
  }
  return failed ? 1 : 0;
}

}  // namespace cruller::cli
