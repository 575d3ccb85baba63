// A verdict's file:
//
//   verdict = "cruller-self-test 1\n" ("passed" | reason)
#include "drm/verdict.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/files.h"
#include "common/hash.h"
#include "drm/self_test.h"
#include "runtime/built_in.h"
#include "runtime/system.h"

namespace cruller::drm {
namespace {

constexpr std::string_view verdict_magic = "cruller-self-test 1\n";

bool self_test_is_waived = false;

std::string verdict_path(const Device& device, const std::string& folder) {
  utsname system{};
  uname(&system);
  const Digest key = hash_fields({std::to_string(device.describe().pci_device_id), system.release, CRULLER_VERSION,
                                  find_built_in("self_test", device)});
  return concat(folder, "/gpu-", to_hex(key).substr(0, 16));
}

std::string short_test_verdict(Device& device) {
  constexpr size_t size = 256;
  for (const auto& [check, fault] : run_self_test(device, {&size, 1})) {
    if (!fault.empty()) return concat(check, ": ", fault);
  }
  return "passed";
}

/// A folder that cannot be written means only that each start tests again.
std::string remembered_verdict(Device& device, const std::string& folder) {
  try {
    make_private_folder(folder);
  } catch (const Error&) {
    return short_test_verdict(device);
  }
  const Descriptor turn(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Another process may be in the middle of the test. One that is stuck there is not waited for long.
  for (int tries = 0; turn && tries < 500 && flock(turn.get(), LOCK_EX | LOCK_NB) != 0; ++tries) usleep(10'000);

  const std::string path = verdict_path(device, folder);
  const auto keep = [&](std::string_view verdict) {
    try {
      return replace_file(path, concat(verdict_magic, verdict), 0644), true;
    } catch (const Error&) {
      return false;
    }
  };
  const std::string kept = read_system_file(path);
  if (kept.starts_with(verdict_magic)) return kept.substr(verdict_magic.size());
  // If the test takes the machine down, the next start must not run it again.
  const bool writable = keep("the machine or the program stopped during the test");
  std::string verdict = short_test_verdict(device);
  if (writable) keep(verdict);
  return verdict;
}

}  // namespace

void require_self_test(Device& device, const std::string& folder) {
  if (self_test_is_waived) return;
  const std::string verdict = folder.empty() ? short_test_verdict(device) : remembered_verdict(device, folder);
  if (verdict != "passed")
    throw Error("it failed its self-test (", verdict, "); `cruller doctor --gpu-test` tries again");
}

void waive_self_test() { self_test_is_waived = true; }

void forget_self_test(const Device& device, const std::string& folder) {
  if (!folder.empty()) unlink(verdict_path(device, folder).c_str());
}

}  // namespace cruller::drm
