#include "common/settings.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "common/error.h"
#include "common/text.h"

namespace cruller {
namespace {

constexpr auto setting_table = std::to_array<SettingInfo>({
    {Setting::device, "CRULLER_DEVICE", "The devices to offer: cpu, gen, cuda or sim:CHIP"},
    {Setting::threads, "CRULLER_THREADS", "The number of threads that run kernels on the CPU"},
    {Setting::cpu_target, "CRULLER_CPU_TARGET", "The CPU device's target, if not the best that the processor runs"},
    {Setting::cache_dir, "CRULLER_CACHE_DIR", "The folder of the writable cache, or none"},
    {Setting::cache_size, "CRULLER_CACHE_SIZE", "The cache's size limit, such as 256M"},
    {Setting::bundles, "CRULLER_BUNDLES", "Bundles, and folders of them, separated by colons"},
    {Setting::compiler, "CRULLER_COMPILER", "The compiler's path, unix:PATH of a running service, or none"},
    {Setting::compile_timeout, "CRULLER_COMPILE_TIMEOUT", "The seconds that one compile may take"},
    {Setting::record, "CRULLER_RECORD", "A recording to which each build is added"},
    {Setting::log, "CRULLER_LOG", "The topics to explain on standard error: cache, variants, api or all"},
    {Setting::trace, "CRULLER_TRACE", "A file for a timeline of builds, launches and copies"},
    {Setting::specialise, "CRULLER_SPECIALISE", "Whether kernels are compiled again for their arguments: on or off"},
    {Setting::remote, "CRULLER_REMOTE", "For the command: the URL of a fleet's store"},
    {Setting::remote_password, "CRULLER_REMOTE_PASSWORD", "For the command: that store's password"},
    {Setting::trust, "CRULLER_TRUST", "For the command: files of the public keys to trust, separated by colons"},
    {Setting::check, "CRULLER_CHECK", "bounds: check the accesses of kernels on the CPU"},
});

struct SettingState {
  std::mutex mutex;
  std::array<std::optional<std::string>, setting_table.size()> by_call;
  std::vector<std::string_view> bundles;
  LogSink sink = nullptr;
  void* sink_data = nullptr;
};

SettingState& setting_state() {
  // Never destroyed: a host may still build programs from its own exit handlers.
  static SettingState& state = *[] {
    auto unlock = [] { setting_state().mutex.unlock(); };
    pthread_atfork([] { setting_state().mutex.lock(); }, unlock, unlock);
    return new SettingState;
  }();
  return state;
}

std::string with_home(const std::string& path) {
  const char* home = secure_getenv("HOME");
  return home && (path == "~" || path.starts_with("~/")) ? home + path.substr(1) : path;
}

/// Unit files and files of variables leave in what a shell would deal with: quotes, carriage returns and `~`.
std::string tidied(Setting which, std::string_view value) {
  if (which == Setting::remote_password) return std::string(value.substr(0, value.find_first_of("\r\n")));
  value = trim(value);
  if (value.size() >= 2 && value.front() == value.back() && (value.front() == '"' || value.front() == '\''))
    value = trim(value.substr(1, value.size() - 2));
  if (value.empty()) return {};
  std::string word = lower_case(value);
  switch (which) {
    case Setting::cache_dir:
    case Setting::compiler: return word == "none" ? word : with_home(std::string(value));
    case Setting::record:
    case Setting::trace: return with_home(std::string(value));
    case Setting::trust:
    case Setting::bundles: return join(split(value, ':'), ":", with_home);
    case Setting::cpu_target: std::ranges::replace(word, '_', '-'); return word;
    case Setting::remote:
    case Setting::cache_size: return std::string(value);
    default: return word;
  }
}

}  // namespace

std::span<const SettingInfo> all_settings() { return setting_table; }

std::optional<Setting> find_setting(std::string_view variable) {
  for (const SettingInfo& info : setting_table) {
    if (variable == info.variable) return info.setting;
  }
  return std::nullopt;
}

std::string setting(Setting which) {
  const auto index = static_cast<size_t>(which);
  SettingState& state = setting_state();
  const std::lock_guard lock(state.mutex);
  if (state.by_call[index]) return tidied(which, *state.by_call[index]);
  const char* value = secure_getenv(setting_table[index].variable);
  return value ? tidied(which, value) : "";
}

void set_setting(Setting which, std::optional<std::string_view> value) {
  SettingState& state = setting_state();
  const std::lock_guard lock(state.mutex);
  state.by_call[static_cast<size_t>(which)] = value;
}

std::optional<Specialising> configured_specialising() {
  const std::string word = setting(Setting::specialise);
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  if (is_among({"", "on", "1", "yes", "true"})) return Specialising::on;
  if (is_among({"off", "0", "no", "false", "none"})) return Specialising::off;
  return word == "always" ? std::optional(Specialising::always) : std::nullopt;
}

void add_memory_bundle(std::string_view bytes) {
  SettingState& state = setting_state();
  const std::lock_guard lock(state.mutex);
  state.bundles.push_back(bytes);
}

std::vector<std::string_view> memory_bundles() {
  SettingState& state = setting_state();
  const std::lock_guard lock(state.mutex);
  return state.bundles;
}

bool logs(std::string_view topic) {
  if (topic == "check") return true;  // Only a build that asked for checks has any lines.
  return std::ranges::any_of(split_names(setting(Setting::log), ','),
                             [&](const std::string& name) { return name == topic || name == "all"; });
}

void log_line(std::string_view topic, std::string_view line) {
  if (!logs(topic)) return;
  SettingState& state = setting_state();
  std::unique_lock lock(state.mutex);
  const LogSink sink = state.sink;
  void* const sink_data = state.sink_data;
  lock.unlock();
  if (sink) {
    sink(std::string(topic).c_str(), std::string(line).c_str(), sink_data);
    return;
  }
  const std::string text = concat("cruller: ", topic, ": ", line, "\n");
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void set_log_sink(LogSink sink, void* user_data) {
  SettingState& state = setting_state();
  const std::lock_guard lock(state.mutex);
  state.sink = sink;
  state.sink_data = user_data;
}

}  // namespace cruller
