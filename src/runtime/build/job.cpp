#include "runtime/build/job.h"

#include <algorithm>

#include "cache/recipe.h"
#include "cache/store.h"
#include "common/settings.h"
#include "runtime/build/compiler.h"
#include "runtime/build/search.h"
#include "runtime/build/variant_store.h"

namespace cruller::build {
namespace {

class Job {
 public:
  Job(const wire::Request& request, cache::Headers& headers, Purpose purpose)
      : request_(request), headers_(headers), purpose_(purpose), search_(request, headers) {}

  Result run() {
    try {
      find_or_compile();
      if (search_.result.origin != Origin::compiler) record(search_.result.entry.lookups);
      add_variants();
    } catch (const NoCompiler& error) {
      search_.fail(Status::no_compiler,
                   concat("this program is in no bundle or cache (", explain(), "), and ", error.what()));
    } catch (const Error& error) {
      search_.fail(Status::failed, error.what());
    }
    return search_.finish();
  }

 private:
  void find_or_compile() {
    if (purpose_ == Purpose::run && traced("search bundles", [&] { return search_.search_bundles(); })) return;
    Compiler compiler;
    compiler_id_ = compiler.id();
    // A stuck process may cost a build under a second, for the search and the write together.
    using namespace std::chrono_literals;
    if (const std::string folder = cache::configured_folder(); !folder.empty()) {
      store_.emplace(folder, purpose_ != Purpose::run ? 60s : compiler.is_absent() ? 800ms : 400ms);
    } else if (purpose_ == Purpose::warm) {
      throw Error("there is no cache to warm; set CRULLER_CACHE_DIR");
    }
    // Code for an older processor is slower, so it serves only where the alternative is to fail.
    const auto keys =
        purpose_ == Purpose::run && compiler.is_absent() ? search_.usable_keys() : std::vector{search_.keys().request};
    if (traced("search cache",
               [&] { return std::ranges::any_of(keys, [&](const Digest& key) { return search_store(key); }); }))
      return;
    if (search_.adopt_headerless()) return;
    if (logs("cache")) search_.say("miss", explain());

    if (is_variant() && request_.inputs.empty() && !compiler.is_service())
      throw Error("the variant is in no bundle or cache, and its IR is not here");

    Compiled compiled;
    traced("compile", [&] {
      compiled = compiler.compile(with_seed(request_), headers_, [&] { prepare_store(); });
      return compiled.response.ok;
    });
    search_.result.log = compiled.response.log;
    if (!compiled.response.ok) return;
    search_.result.binary = read_program_binary(compiled.response.binary);
    search_.result.binary.seed = read_seed(compiled.response.emitted);
    search_.result.status = Status::ok;
    keep(compiled);
  }

  bool search_store(const Digest& key) {
    if (!store_) return false;
    try {
      const cache::Store::Reading reading = store_->read();
      for (const cache::Row& row : reading.find(key)) {
        if (!row.damage.empty()) {
          search_.note(concat(store_->path(), ": ", row.damage));
        } else if ((compiler_id_.empty() || is_variant() || row.entry.compiler == compiler_id_) &&
                   search_.serves(row.entry) && search_.adopt(row.entry, Origin::cache, store_->path())) {
          store_->note_use(row.id);
          if (const auto variants = key_of_variants())
            search_.result.variants = cached_variants(*store_, reading, *variants);
          return true;
        }
      }
    } catch (const cache::Damaged& error) {
      search_.note(error.what());
    } catch (const Error& error) {
      give_up_store(error);
    }
    return false;
  }

  bool is_variant() const { return request_.action == Action::specialise; }

  std::optional<Digest> key_of_variants() const {
    return purpose_ == Purpose::run ? search_.key_of_variants() : std::nullopt;
  }

  /// A hit in the cache has taken the cache's variants already. After a compile it is unlikely to have any.
  void add_variants() {
    const std::optional<Digest> key = key_of_variants();
    if (!key) return;
    if (search_.result.origin == Origin::bundle) search_.result.variants = cached_variants(*key);
    std::ranges::move(search_.bundled(*key), std::back_inserter(search_.result.variants));
  }

  void prepare_store() {
    try {
      if (store_) store_->prepare();
    } catch (const Error& error) {
      search_.say("note", error.what());  // The write will meet it again, if it lasts.
    }
  }

  void keep(const Compiled& compiled) {
    record(compiled.lookups);
    if (!compiled.response.cacheable) {
      const char* reason = "the program uses __DATE__, __TIME__ or __TIMESTAMP__, so it cannot be cached";
      if (purpose_ != Purpose::run) throw Error(reason);
      return search_.note(reason);
    }
    if (!store_ && purpose_ == Purpose::run) return;
    try {
      cache::Row row;
      row.entry = cache::make_entry(request_, compiled.response, compiled.lookups, compiled.compiler_id);
      search_.result.entry = row.entry;
      if (!store_) return;
      row.recipe = cache::write_recipe(cache::make_recipe(request_, compiled.lookups, headers_, search_.result.binary));
      store_->add({&row, 1}, size_limit());
    } catch (const Error& error) {
      give_up_store(error);
    }
  }

  uint64_t size_limit() {
    try {
      return cache::configured_size_limit();
    } catch (const Error& error) {
      if (purpose_ == Purpose::warm) throw;
      search_.note(concat(error.what(), "; the limit stays at ", cache::default_size_limit >> 20, "M"));
      return cache::default_size_limit;
    }
  }

  void record(std::span<const cache::Lookup> lookups) {
    const std::string path = setting(Setting::record);
    if (path.empty() || purpose_ != Purpose::run || is_variant()) return;
    try {
      if (const cache::Lookup* gone = headers_.first_changed(lookups))
        throw Error(gone->path, " is not on this machine");
      cache::append_to_recording(path, cache::make_recipe(request_, lookups, headers_, search_.result.binary));
    } catch (const Error& error) {
      search_.note(concat("this build was not recorded: ", error.what()));
    }
  }

  std::string explain() {
    try {
      return search_.explain(compiler_id_,
                             store_ ? store_->neighbours(search_.keys().source) : std::vector<cache::Entry>());
    } catch (const Error& error) {
      return error.what();
    }
  }

  void give_up_store(const Error& cause) {
    if (purpose_ == Purpose::warm) throw Error(cause.what());
    store_.reset();
    search_.note(concat(cause.what(), "; continuing without a cache (set CRULLER_CACHE_DIR)"));
  }

  const wire::Request& request_;
  cache::Headers& headers_;
  const Purpose purpose_;
  Search search_;
  std::string compiler_id_;  ///< Empty if any compiler's entry will do.
  std::optional<cache::Store> store_;
};

}  // namespace

wire::Request make_request(Action action, Language language, std::string_view source, std::string_view options,
                           const Target& target) {
  wire::Request request;
  request.action = action;
  request.language = language;
  request.target = target.name;
  request.options = parse_build_options(options, action).text();
  // Hosts often give `sizeof` of a string as its length.
  request.source = language == Language::opencl_c ? source.substr(0, source.find_last_not_of('\0') + 1) : source;
  return request;
}

wire::Request with_seed(wire::Request request) {
  if (request.action == Action::build || request.action == Action::link) request.emit = wire::seed_stage;
  return request;
}

Result run_job(const wire::Request& request, cache::Headers& headers, Purpose purpose) {
  return Job(request, headers, purpose).run();
}

}  // namespace cruller::build
