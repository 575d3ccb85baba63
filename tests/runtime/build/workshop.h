#pragma once

#include <catch2/catch.hpp>

#include "common/settings.h"
#include "runtime/build/builder.h"
#include "support/folders.h"

namespace cruller::test {

/// A working folder and a cache of the test's own. Its kernel is named by the macro NAME, so the binary shows which
/// definition the build saw.
struct Workshop {
  static constexpr std::string_view kernel = "kernel void NAME(global int* out) { out[0] = 1; }\n";

  Workshop() {
    std::filesystem::current_path(dir.path());
    for (const SettingInfo& info : all_settings()) set_setting(info.setting, "");
    set_setting(Setting::cache_dir, (dir.path() / "cache").string());
    set_setting(Setting::log, "cache");
    set_log_sink(
        [](const char*, const char* line, void* self) { static_cast<Workshop*>(self)->said += concat(line, "\n"); },
        this);
  }
  ~Workshop() {
    set_log_sink(nullptr, nullptr);
    std::filesystem::current_path(before);
  }

  build::Result build(std::string_view options = "") {
    said.clear();
    return build::build_program(source, options, target);
  }

  /// The kernel's name and where the binary came from, or else the log.
  std::string outcome(std::string_view options = "") {
    const build::Result result = build(options);
    if (result.status != build::Status::ok) return result.log;
    const char* origins[] = {" compiled", " cached", " bundled"};
    return result.binary.kernels.at(0).name + origins[static_cast<int>(result.origin)];
  }

  void use_script_as_compiler(std::string_view body) const {
    const auto path = dir.write("compiler.sh", concat("#!/bin/sh\n", body, "\n"));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    set_setting(Setting::compiler, path.string());
  }

  const std::filesystem::path before = std::filesystem::current_path();
  const TempDir dir;
  const Target& target = find_target("x86-64-v2");
  std::string source = concat("#include \"v.h\"\n", kernel);
  std::string said;  ///< What CRULLER_LOG=cache gave during the last build.
};

}  // namespace cruller::test
