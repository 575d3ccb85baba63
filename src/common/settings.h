// Everything that a CRULLER_* variable sets. A value given by call wins over the environment, which is read on each
// use, and is ignored in a set-user-ID process. All functions are safe from many threads.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cruller {

enum class Setting {
  device,
  threads,
  cpu_target,
  cache_dir,
  cache_size,
  bundles,
  compiler,
  compile_timeout,
  record,
  log,
  trace,
  specialise,
  remote,
  remote_password,
  trust,
  check,
};

struct SettingInfo {
  Setting setting;
  const char* variable;
  const char* meaning;
};

std::span<const SettingInfo> all_settings();
/// The setting of a variable's name, such as "CRULLER_CACHE_DIR".
std::optional<Setting> find_setting(std::string_view variable);

/// Empty if it is not set. It has no spaces or quotes around it, a path's `~` is the home, and words are in lower case.
std::string setting(Setting which);
/// With no value, the environment decides again.
void set_setting(Setting which, std::optional<std::string_view> value);

/// `always` is for tests: it makes variants of kernels that take no time, and keeps them however slow they are.
enum class Specialising { off, on, always };
/// Nothing if CRULLER_SPECIALISE has a value that means none of them.
std::optional<Specialising> configured_specialising();
inline Specialising specialising() { return configured_specialising().value_or(Specialising::on); }

/// Hands over a bundle in memory, which must stay there, unchanged, for the life of the process.
void add_memory_bundle(std::string_view bytes);
std::vector<std::string_view> memory_bundles();

/// Whether CRULLER_LOG, a list with commas, names `topic` or "all".
bool logs(std::string_view topic);
/// Gives the line to the log sink, or else to standard error, if logs(topic).
void log_line(std::string_view topic, std::string_view line);

using LogSink = void (*)(const char* topic, const char* line, void* user_data);
void set_log_sink(LogSink sink, void* user_data);

}  // namespace cruller
