#include <unistd.h>

#include <filesystem>

#include "api/device_search.h"
#include "cache/bundle.h"
#include "cli/commands.h"
#include "cli/fleet_options.h"
#include "cli/inputs.h"
#include "cli/machine.h"
#include "cli/output.h"
#include "common/settings.h"
#include "common/text.h"
#include "fleet/orders.h"
#include "runtime/build/compiler.h"

namespace cruller::cli {
namespace {

/// A wrong value of any other setting is an error where it is used.
std::string_view ignored_because(Setting which) {
  const std::string value = setting(which);
  if (value.empty()) return {};
  if (which == Setting::threads && std::strtol(value.c_str(), nullptr, 10) <= 0)
    return " is ignored, as it is not a number above 0";
  if (which == Setting::log && !logs("cache") && !logs("variants") && !logs("api"))
    return " is ignored, as it names none of cache, variants, api and all";
  if (which == Setting::specialise && !configured_specialising()) return " is ignored, as it is neither on nor off";
  return {};
}

bool runs_here(const cache::Entry& entry) {
  return std::ranges::any_of(this_machine().devices, [&](const Machine::Device& device) {
    return std::ranges::count(targets_that_run_on(*device.target), entry.target, &Target::name) > 0;
  });
}

class Examination {
 public:
  void devices() {
    check("device", [&] {
      for (const auto& [name, target] : this_machine().devices)
        add("ok", "device", concat(name, ", target ", target->name));
      for (const std::string& note : this_machine().notes) add("note", "device", note);
      if (setting(Setting::device).find("gen") == std::string::npos) unused_gpus();
      if (this_machine().devices.empty()) throw Error("there is none");
    });
  }

  void compiler() {
    if (const std::string socket = build::configured_service(); !socket.empty()) {
      check("service", [&] {
        const std::string id = build::Connection::dial(socket)->compiler_id();
        add("ok", "service", concat(socket, id.empty() ? ", which has a store and no compiler" : ", build " + id));
        can_build_ = true;
      });
    }
    const build::LocalCompiler local = build::find_local_compiler();
    if (!local.absence.empty() && local.path.empty()) {
      return add("note", "compiler", local.absence + "; only programs in the cache or a bundle will build");
    }
    check("compiler", [&] {
      const Target& target = all_targets().front();
      const wire::Request request =
          request_for_file("", "kernel void k(global int* p) { p[get_global_id(0)] = 1; }", "", target);
      cache::Headers headers;
      const auto connection = build::Connection::start(local);
      connection->send(request, build::configured_time_limit());
      const wire::Response response = build::await_compile(*connection, headers).response;
      if (!response.ok) throw Error(local.path, " failed on a small kernel: ", response.log);
      add("ok", "compiler", concat(local.path, ", build ", connection->compiler_id()));
      can_build_ = true;
    });
  }

  void writable_cache() {
    const std::string folder = cache::configured_folder();
    if (folder.empty())
      return add("note", "cache", "there is none, so each start compiles again (set CRULLER_CACHE_DIR)");
    check("cache", [&] {
      const cache::Store store = open_store();
      size_t entries = 0;
      store.each([&](const cache::Row& row) {
        if (!row.damage.empty()) throw Error(store.path(), ": ", row.damage, " (`cruller verify --repair` mends that)");
        ++entries;
        can_build_ = can_build_ || runs_here(row.entry);
      });
      store.check();
      std::filesystem::path nearest = std::filesystem::absolute(folder);
      while (!std::filesystem::exists(nearest)) nearest = nearest.parent_path();
      const bool writable =
          access(nearest.c_str(), W_OK) == 0 && (entries == 0 || access(store.path().c_str(), W_OK) == 0);
      add(writable ? "ok" : "note", "cache",
          concat(store.path(), ", ", count_of(entries, "entry", "entries"), ", limit ",
                 size_in_words(cache::configured_size_limit()),
                 writable ? "" : "; read-only, so new builds will not be kept"));
    });
  }

  void bundles() {
    for (const std::string& path : cache::configured_bundles()) {
      check("bundle", [&] {
        const std::vector<cache::Entry> entries = cache::Bundle::open_file(path).entries();
        std::ranges::for_each(entries, cache::check_entry);
        const auto here = std::ranges::count_if(entries, runs_here);
        can_build_ |= here > 0;
        add(here ? "ok" : "note", "bundle",
            concat(path, ", ", count_of(entries.size(), "entry", "entries"), ", ", here,
                   " for this machine's targets"));
      });
    }
  }

  void fleet_store(const Arguments& arguments) {
    const auto name_of = [](const fleet::PublicKey& key) { return fleet::hex_of(key).substr(0, 12); };
    const bool signs = !arguments.signing_key.empty();
    if (signs) {
      check("keys", [&] {
        add("ok", "keys", "signs as " + name_of(fleet::SecretKey::read(arguments.signing_key).public_key()));
      });
    }
    if (!arguments.trusted.empty() || !setting(Setting::trust).empty() || (has_remote(arguments) && !signs))
      check("keys", [&] { add("ok", "keys", "trusts " + join(trusted_keys(arguments), ", ", name_of)); });
    if (!has_remote(arguments)) return;
    check("store", [&] {
      const fleet::Address address = remote_address(arguments, Hurry::box);
      fleet::Remote::open(address)->get(fleet::hex_of({}));
      const bool has_builder = address.is_redis() && fleet::has_live_builder(address);
      add("ok", "store",
          concat(address.url, !address.is_redis() ? ""
                              : has_builder       ? ", with a builder"
                                                  : ", with no builder"));
      can_build_ = true;
    });
  }

  void builds() {
    check("builds", [&] {
      if (!can_build_) {
        throw Error(
            "this machine can build nothing but kernels that are embedded in a program: it has no working compiler, "
            "and no cache or bundle has an entry for its targets");
      }
    });
  }

  void environment() {
    for (char** variable = environ; *variable; ++variable) {
      const std::string_view text = *variable;
      if (!text.starts_with("CRULLER_") || text.starts_with("CRULLER_SIM_")) continue;
      const std::optional<Setting> which = find_setting(text.substr(0, text.find('=')));
      const std::string_view doubt = which ? ignored_because(*which) : " is not one of Cruller's; see `cruller --help`";
      // A mistyped name may be the password's, and a URL may hold one by mistake.
      const std::string_view name = text.substr(0, text.find('='));
      const bool is_secret = name.find("REMOTE") != name.npos || name.find("PASS") != name.npos;
      add(doubt.empty() ? "ok" : "note", "setting", concat(is_secret ? name : text, doubt));
    }
  }

  int report(bool as_json) const {
    Json checks = Json::array();
    for (const auto& row : findings_) checks.push_back({{"status", row[0]}, {"subject", row[1]}, {"detail", row[2]}});
    if (as_json) {
      print_json({{"version", CRULLER_VERSION}, {"ok", healthy_}, {"checks", checks}});
    } else {
      print_table(findings_);
    }
    return healthy_ ? 0 : 1;
  }

 private:
  void unused_gpus() {
    const api::DeviceSearch gpus = api::search_gpus([](Device&) {});
    for (const std::string& note : gpus.notes) add("note", "gpu", note);
    for (const auto& gpu : gpus.devices) {
      add("note", "gpu",
          concat(gpu->describe().name,
                 " is not used, as Cruller has run only on a simulator of it; "
                 "try `cruller doctor --gpu-test`, and then CRULLER_DEVICE=gen"));
    }
  }

  void add(const char* status, const char* subject, std::string detail) {
    findings_.push_back({status, subject, std::move(detail)});
  }

  void check(const char* subject, const std::function<void()>& test) {
    try {
      test();
    } catch (const std::exception& error) {
      healthy_ = false;
      add("problem", subject, error.what());
    }
  }

  std::vector<std::vector<std::string>> findings_;
  bool healthy_ = true;
  bool can_build_ = false;
};

}  // namespace

int doctor(const Arguments& arguments) {
  if (arguments.gpu_test) return gpu_test(arguments);
  Examination examination;
  examination.devices();
  examination.compiler();
  examination.writable_cache();
  examination.bundles();
  examination.fleet_store(arguments);
  examination.builds();
  examination.environment();
  return examination.report(arguments.json);
}

}  // namespace cruller::cli
