#include "fleet/counts.h"

#include <fcntl.h>
#include <sys/file.h>

#include <thread>

#include "common/files.h"
#include "common/packing.h"
#include "common/serial.h"

namespace cruller::fleet {
namespace {

constexpr uint32_t counts_version = 1;

/// The file's totals and `more`. A damaged file counts as zeros.
Totals sum_with_file(const Descriptor& file, Totals more) {
  try {
    const std::string bytes = read_at(file.get(), 0, 4096);
    uint32_t version = 0;
    Totals saved{};
    Reader(unseal(bytes, "the counts"), "the counts")(version, saved);
    for (size_t i = 0; i < more.size() && version == counts_version; ++i)
      more[i] = {more[i].count + saved[i].count, more[i].nanoseconds + saved[i].nanoseconds};
    return more;
  } catch (const Error&) {
    return more;
  }
}

}  // namespace

void Counts::add(Event event, Clock::time_point start) {
  const std::lock_guard lock(mutex_);
  Total& total = unsaved_[static_cast<size_t>(event)];
  ++total.count;
  total.nanoseconds += std::chrono::nanoseconds(Clock::now() - start).count();
  if (folder_.empty()) return;
  try {
    make_private_folder(folder_);
  } catch (const Error&) {
    return;
  }
  const Descriptor file(open(path().c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644));
  if (!file) return;
  // Another process holds it for microseconds, unless it is stuck. Then the next event saves this one too.
  for (int tries = 0; flock(file.get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (tries == 50) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (write_all(file.get(), seal(encode(counts_version) + encode(sum_with_file(file, unsaved_))))) unsaved_ = {};
}

Totals Counts::totals() const {
  const std::lock_guard lock(mutex_);
  const Descriptor file(folder_.empty() ? -1 : open(path().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return file ? sum_with_file(file, unsaved_) : unsaved_;
}

std::string as_metrics(const Totals& totals) {
  std::string text;
  for (size_t i = 0; i < totals.size(); ++i) {
    const auto add = [&](std::string_view suffix, std::string_view meaning, const std::string& value) {
      const std::string name = concat("cruller_", event_table[i].name, suffix);
      text += concat("# HELP ", name, " ", event_table[i].meaning, meaning, ".\n# TYPE ", name, " counter\n", name, " ",
                     value, "\n");
    };
    add("_total", "", concat(totals[i].count));
    add("_seconds_total", ": the time that they took", concat(static_cast<double>(totals[i].nanoseconds) / 1e9));
  }
  return text;
}

}  // namespace cruller::fleet
