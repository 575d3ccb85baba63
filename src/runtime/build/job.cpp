#include "runtime/build/job.h"

#include <algorithm>

#include "cache/bundle.h"
#include "cache/matching.h"
#include "cache/recipe.h"
#include "cache/store.h"
#include "common/settings.h"
#include "runtime/build/compiler.h"
#include "runtime/system.h"
#include "runtime/trace.h"

namespace cruller::build {
namespace {

class Job {
 public:
  Job(const wire::Request& request, cache::Headers& headers, Purpose purpose)
      : request_(request), headers_(headers), purpose_(purpose), keys_(cache::keys_of(request)) {}

  Result run() {
    try {
      find_or_compile();
    } catch (const NoCompiler& error) {
      fail(Status::no_compiler, concat("this program is in no bundle or cache (", explain(), "), and ", error.what()));
    } catch (const Error& error) {
      fail(Status::failed, error.what());
    }
    for (const std::string& text : notes_) result_.log += concat("note: ", text, "\n");
    return std::move(result_);
  }

 private:
  void find_or_compile() {
    if (purpose_ == Purpose::run && traced("search bundles", [&] { return search_bundles(); })) return;
    Compiler compiler;
    compiler_id_ = compiler.id();
    // A stuck process may cost a build under a second, for the search and the write together.
    using namespace std::chrono_literals;
    if (const std::string folder = cache::configured_folder(); !folder.empty()) {
      store_.emplace(folder, purpose_ == Purpose::warm ? 60s : compiler.is_absent() ? 800ms : 400ms);
    } else if (purpose_ == Purpose::warm) {
      throw Error("there is no cache to warm; set CRULLER_CACHE_DIR");
    }
    // Code for an older processor is slower, so it serves only where the alternative is to fail.
    const auto keys = purpose_ == Purpose::run && compiler.is_absent() ? usable_keys() : std::vector{keys_.request};
    if (traced("search cache",
               [&] { return std::ranges::any_of(keys, [&](const Digest& key) { return search_store(key); }); }))
      return;
    if (headerless_ && adopt(*headerless_, Origin::bundle, "a bundle, whose headers are not on this machine")) return;
    if (logs("cache")) say("miss", explain());

    Compiled compiled;
    traced("compile", [&] {
      compiled = compiler.compile(request_, headers_, [&] { prepare_store(); });
      return compiled.response.ok;
    });
    result_.log = compiled.response.log;
    if (!compiled.response.ok) return;
    result_.binary = read_program_binary(compiled.response.binary);
    result_.status = Status::ok;
    keep(compiled);
  }

  std::vector<Digest> usable_keys() const {
    std::vector<Digest> keys;
    for (const Target* target : targets_that_run_on(find_target(request_.target))) {
      keys.push_back(cache::request_key(keys_.source, request_.options, target->name));
    }
    return keys;
  }

  bool traced(std::string_view name, const std::function<bool()>& step) const {
    const uint64_t start = now_ns();
    const bool success = step();
    if (tracing()) trace_span("cache", name, start, success ? "gave a binary" : "gave none");
    return success;
  }

  /// A header that cannot be read here is for the compile to complain of, if it comes to need it.
  bool headers_hold(const cache::Entry& entry) {
    try {
      return !headers_.first_changed(entry.lookups);
    } catch (const Error&) {
      return false;
    }
  }

  void each_bundle(const std::function<bool(const cache::Bundle&)>& visit_until) {
    const auto attempt = [&](const auto& open) {
      try {
        return visit_until(open());
      } catch (const Error& error) {
        note(error.what());
        return false;
      }
    };
    for (const std::string_view bytes : memory_bundles()) {
      if (attempt([&] { return cache::Bundle::in_memory(bytes); })) return;
    }
    for (const std::string& path : cache::configured_bundles()) {
      if (attempt([&] { return cache::Bundle::open_file(path); })) return;
    }
  }

  bool search_bundles() {
    std::vector<cache::Entry> others;
    const std::vector<Digest> keys = usable_keys();
    each_bundle([&](const cache::Bundle& bundle) {
      std::vector<cache::Entry> entries;
      for (const Digest& key : keys) std::ranges::move(bundle.find(key), std::back_inserter(entries));
      for (cache::Entry& entry : entries) {
        if (headers_hold(entry) && adopt(entry, Origin::bundle, bundle.name())) return true;
        if (std::ranges::count(others, entry.lookups, &cache::Entry::lookups) == 0) others.push_back(std::move(entry));
      }
      return false;
    });
    if (result_.status == Status::ok) return true;
    if (others.empty()) return false;
    const BuildOptions options = parse_build_options(request_.options, request_.action);
    if (const cache::Entry* entry = cache::find_without_headers(others, options, headers_)) headerless_ = *entry;
    return false;
  }

  bool search_store(const Digest& key) {
    if (!store_) return false;
    try {
      for (const cache::Row& row : store_->find(key)) {
        if (!row.damage.empty()) {
          note(concat(store_->path(), ": ", row.damage));
        } else if ((compiler_id_.empty() || row.entry.compiler == compiler_id_) && headers_hold(row.entry) &&
                   adopt(row.entry, Origin::cache, store_->path())) {
          store_->note_use(row.id);
          return true;
        }
      }
    } catch (const cache::Damaged& error) {
      note(error.what());
    } catch (const Error& error) {
      give_up_store(error);
    }
    return false;
  }

  bool adopt(const cache::Entry& entry, Origin origin, const std::string& place) {
    try {
      cache::Product product = entry.unpack_product();
      result_.binary = read_program_binary(product.binary);
      result_.log = std::move(product.log);
    } catch (const Error& error) {
      note(concat(place, ": ", error.what()));
      return false;
    }
    result_.status = Status::ok;
    result_.origin = origin;
    if (logs("cache"))
      say("hit", concat("in ", place, entry.target == request_.target ? "" : ", as built for " + entry.target));
    record(entry.lookups);
    return true;
  }

  void prepare_store() {
    try {
      if (store_) store_->prepare();
    } catch (const Error& error) {
      say("note", error.what());  // The write will meet it again, if it lasts.
    }
  }

  void keep(const Compiled& compiled) {
    record(compiled.lookups);
    if (!compiled.response.cacheable) {
      const char* reason = "the program uses __DATE__, __TIME__ or __TIMESTAMP__, so it cannot be cached";
      if (purpose_ == Purpose::warm) throw Error(reason);
      return note(reason);
    }
    if (!store_) return;
    try {
      cache::Row row;
      row.entry = cache::make_entry(request_, compiled.response, compiled.lookups, compiled.compiler_id);
      row.recipe = cache::write_recipe(cache::make_recipe(request_, compiled.lookups, headers_, result_.binary.code));
      store_->add({&row, 1}, cache::configured_size_limit());
    } catch (const Error& error) {
      give_up_store(error);
    }
  }

  void record(std::span<const cache::Lookup> lookups) {
    const std::string path = setting(Setting::record);
    if (path.empty() || purpose_ != Purpose::run) return;
    try {
      if (const cache::Lookup* gone = headers_.first_changed(lookups))
        throw Error(gone->path, " is not on this machine");
      cache::append_to_recording(path, cache::make_recipe(request_, lookups, headers_, result_.binary.code));
    } catch (const Error& error) {
      note(concat("this build was not recorded: ", error.what()));
    }
  }

  std::string explain() {
    std::vector<cache::Entry> neighbours;
    each_bundle([&](const cache::Bundle& bundle) {
      for (cache::Entry& entry : bundle.entries()) {
        entry.compiler = compiler_id_;  // A bundle serves whichever compiler made it.
        if (entry.keys.source == keys_.source) neighbours.push_back(std::move(entry));
      }
      return false;
    });
    try {
      if (store_) std::ranges::move(store_->neighbours(keys_.source), std::back_inserter(neighbours));
      if (neighbours.empty() && !notes_.empty()) return notes_.back();
      if (neighbours.empty() && !store_) return "new source, and no cache folder is set";
      return cache::explain_miss(request_, compiler_id_, neighbours, headers_);
    } catch (const Error& error) {
      return error.what();
    }
  }

  void give_up_store(const Error& cause) {
    if (purpose_ == Purpose::warm) throw Error(cause.what());
    store_.reset();
    note(concat(cause.what(), "; continuing without a cache (set CRULLER_CACHE_DIR)"));
  }

  void fail(Status status, const std::string& cause) {
    result_.status = status;
    result_.log += concat("error: ", cause, "\n");
  }

  void note(const std::string& text) {
    if (std::ranges::find(notes_, text) != notes_.end()) return;
    notes_.push_back(text);
    say("note", text);
  }

  void say(std::string_view event, std::string_view detail) const {
    log_line("cache", concat(event, " ", to_hex(keys_.request).substr(0, 12), " for ", request_.target, ": ", detail));
  }

  const wire::Request& request_;
  cache::Headers& headers_;
  const Purpose purpose_;
  const cache::Keys keys_;
  std::string compiler_id_;  ///< Empty if any compiler's entry will do.
  std::optional<cache::Store> store_;
  std::optional<cache::Entry> headerless_;
  std::vector<std::string> notes_;
  Result result_;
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

Result run_job(const wire::Request& request, cache::Headers& headers, Purpose purpose) {
  return Job(request, headers, purpose).run();
}

}  // namespace cruller::build
