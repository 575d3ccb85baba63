#include "check/report.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/error.h"
#include "common/text.h"

namespace cruller::check {
namespace {

constexpr std::string_view report_key = "cruller-gen-check";
constexpr std::string_view report_version = "1";

}  // namespace

Report::Report(const std::string& path, bool prints) : path_(path), prints_(prints) {
  if (!path.empty()) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
    if (!file_) throw Error("cannot write the report to ", path, ": ", system_cause());
    const Descriptor folder(open(folder_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder) fsync(folder.get());
  }
  add(std::string(report_key), std::string(report_version));
}

void Report::start(const std::string& key) {
  lines_.emplace_back(key, "");
  write(key + ": ");
}

void Report::finish(std::string value) {
  std::ranges::replace(value, '\n', ' ');
  if (const char* home = std::getenv("HOME"); home && std::string_view(home).size() > 1) {
    for (size_t at = 0; (at = value.find(home, at)) != std::string::npos; ++at)
      value.replace(at, std::string_view(home).size(), "~");
  }
  lines_.back().second = value;
  write(value + "\n");
}

void Report::write(const std::string& text) {
  if (prints_) write_all(STDOUT_FILENO, text);
  if (!file_) return;
  if (!write_all(file_.get(), text)) throw Error("cannot write the report to ", path_, ": ", system_cause());
  if (!text.ends_with('\n')) fdatasync(file_.get());
}

std::vector<Line> parse_report(std::string_view text) {
  std::vector<Line> lines;
  for (const std::string& line : split(text.substr(std::min(text.find(concat(report_key, ":")), text.size())), '\n')) {
    if (const size_t colon = line.find(':'); colon != std::string::npos)
      lines.emplace_back(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
  }
  if (lines.empty()) throw Error("it holds no report of ", report_key);
  if (lines[0].second != report_version)
    throw Error("it is a report of version '", lines[0].second, "', and this program reads version ", report_version);
  return lines;
}

std::vector<std::string> summarise_error_state(std::string_view text) {
  constexpr std::string_view registers[] = {"Reset count", "ERROR", "EIR",   "ESR",   "PGTBL_ER", "FAULT_TLB_DATA",
                                            "FAULT_REG",   "IPEIR", "IPEHR", "ACTHD", "BBADDR",   "DONE_REG"};
  std::vector<std::string> kept;
  for (const std::string& whole : split(text, '\n')) {
    const std::string_view line = trim(whole);
    const std::string_view name = line.substr(0, line.find_first_of(":["));
    if (name == "GPU HANG") kept.emplace_back(line.substr(0, line.find(',')));
    if (std::ranges::count(registers, name) || (name.ends_with("INSTDONE") && name.find(' ') == std::string::npos))
      kept.emplace_back(line);
  }
  return kept;
}

}  // namespace cruller::check
