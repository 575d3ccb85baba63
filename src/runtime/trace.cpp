#include "runtime/trace.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "common/settings.h"
#include "runtime/system.h"

namespace cruller {
namespace {

constexpr std::pair<cl_command_type, std::string_view> command_names[] = {
    {CL_COMMAND_NATIVE_KERNEL, "native kernel"},
    {CL_COMMAND_READ_BUFFER, "read buffer"},
    {CL_COMMAND_READ_BUFFER_RECT, "read buffer"},
    {CL_COMMAND_WRITE_BUFFER, "write buffer"},
    {CL_COMMAND_WRITE_BUFFER_RECT, "write buffer"},
    {CL_COMMAND_COPY_BUFFER, "copy buffer"},
    {CL_COMMAND_COPY_BUFFER_RECT, "copy buffer"},
    {CL_COMMAND_READ_IMAGE, "read image"},
    {CL_COMMAND_WRITE_IMAGE, "write image"},
    {CL_COMMAND_COPY_IMAGE, "copy image"},
    {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "copy image to buffer"},
    {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "copy buffer to image"},
    {CL_COMMAND_MAP_BUFFER, "map buffer"},
    {CL_COMMAND_MAP_IMAGE, "map image"},
    {CL_COMMAND_UNMAP_MEM_OBJECT, "unmap"},
    {CL_COMMAND_MARKER, "marker"},
    {CL_COMMAND_BARRIER, "barrier"},
    {CL_COMMAND_MIGRATE_MEM_OBJECTS, "migrate"},
    {CL_COMMAND_FILL_BUFFER, "fill buffer"},
    {CL_COMMAND_FILL_IMAGE, "fill image"},
    {CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, "acquire"},
    {CL_COMMAND_ACQUIRE_GL_OBJECTS, "acquire"},
    {CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR, "acquire"},
    {CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR, "release"},
    {CL_COMMAND_RELEASE_GL_OBJECTS, "release"},
    {CL_COMMAND_RELEASE_EGL_OBJECTS_KHR, "release"},
    {CL_COMMAND_COMMAND_BUFFER_KHR, "command buffer"},
    {CL_COMMAND_SVM_MEMCPY, "copy shared memory"},
    {CL_COMMAND_SVM_MEMFILL, "fill shared memory"},
};

/// Queues get tracks whose numbers are above any thread's.
constexpr unsigned first_queue_track = 1U << 23;
constexpr std::string_view trace_tail = "\n]\n";

enum class TraceState { unread, off, on };
constinit std::atomic<TraceState> trace_state = TraceState::unread;

struct TraceFile {
  std::mutex mutex;
  int descriptor = -1;
  off_t end = 0;  ///< Where the tail starts.
  off_t size = 0;
  std::set<unsigned> named_tracks;
  std::map<unsigned, std::string> under_way;  ///< By track. These are part of the tail.

  void close_file() {
    if (descriptor >= 0) close(std::exchange(descriptor, -1));
  }
  /// With no event, it only writes the tail again.
  void add(std::string_view event) {
    if (descriptor < 0) return;
    std::string text = event.empty() ? "" : concat(end == 0 ? "[\n" : ",\n", event);
    const size_t lasting = text.size();
    for (const auto& [track, begun] : under_way) text += concat(",\n", begun);
    text += trace_tail;
    // Spaces cover what is left of a longer tail, so that one write leaves the file whole.
    if (end + std::ssize(text) < size) text.insert(text.size() - trace_tail.size(), size - end - text.size(), ' ');
    if (pwrite(descriptor, text.data(), text.size(), end) != std::ssize(text)) return;
    size = end + std::ssize(text);
    end += static_cast<off_t>(lasting);
  }
};

TraceFile& trace_file() {
  static TraceFile& file = *[] {
    pthread_atfork([] { trace_file().mutex.lock(); }, [] { trace_file().mutex.unlock(); },
                   [] {  // The file stays the parent's.
                     trace_file().close_file();
                     trace_state = TraceState::off;
                     trace_file().mutex.unlock();
                   });
    return new TraceFile;
  }();
  return file;
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    char escape[8];
    if (c >= ' ' && c < 0x7f && c != '"' && c != '\\') {
      quoted += static_cast<char>(c);
    } else {
      quoted.append(escape, std::snprintf(escape, sizeof escape, "\\u%04x", c));
    }
  }
  return quoted + '"';
}

std::string microseconds(uint64_t ns) { return concat(ns / 1000, '.', std::to_string(1000 + ns % 1000).substr(1)); }

std::string complete_event(std::string_view category, std::string_view name, unsigned track, uint64_t start,
                           uint64_t duration, std::string_view args) {
  return concat(R"({"ph":"X","cat":)", json_string(category), R"(,"name":)", json_string(name), R"(,"pid":)", getpid(),
                R"(,"tid":)", track, R"(,"ts":)", microseconds(start), R"(,"dur":)", microseconds(duration),
                R"(,"args":{)", args, "}}");
}

bool open_trace() {
  const std::string path = setting(Setting::trace);
  TraceFile& file = trace_file();
  std::unique_lock lock(file.mutex);
  if (trace_state != TraceState::unread) return trace_state == TraceState::on;
  file.close_file();
  file.end = file.size = 0;
  file.under_way.clear();
  file.named_tracks.clear();
  if (!path.empty()) file.descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  // A child process inherits the variable, and must not write over its parent's trace.
  const bool on =
      file.descriptor >= 0 && flock(file.descriptor, LOCK_EX | LOCK_NB) == 0 && ftruncate(file.descriptor, 0) == 0;
  const int cause = errno;
  if (!on) file.close_file();
  file.add(concat(R"({"ph":"M","name":"process_name","pid":)", getpid(), R"(,"args":{"name":)",
                  json_string(program_invocation_short_name), "}}"));
  trace_state = on ? TraceState::on : TraceState::off;
  lock.unlock();
  if (!on && !path.empty()) log_line("api", concat("cannot write the trace ", path, ": ", std::strerror(cause)));
  return on;
}

}  // namespace

bool tracing() {
  const TraceState state = trace_state.load(std::memory_order_acquire);
  return state == TraceState::unread ? open_trace() : state == TraceState::on;
}

void restart_trace() { trace_state = TraceState::unread; }

void trace_span(std::string_view category, std::string_view name, uint64_t start, std::string_view detail) {
  if (!tracing()) return;
  const std::string event =
      complete_event(category, name, gettid(), start, now_ns() - start, concat(R"("detail":)", json_string(detail)));
  const std::lock_guard lock(trace_file().mutex);
  trace_file().add(event);
}

void trace_launch_start(unsigned queue, const Launch& launch) {
  const unsigned track = first_queue_track + queue;
  std::string event = concat(R"({"ph":"B","cat":"launch","name":)", json_string(launch.kernel().name), R"(,"pid":)",
                             getpid(), R"(,"tid":)", track, R"(,"ts":)", microseconds(now_ns()), "}");
  TraceFile& file = trace_file();
  const std::lock_guard lock(file.mutex);
  file.under_way[track] = std::move(event);
  file.add({});
}

void trace_command(unsigned queue, cl_command_type type, const Command& command, uint64_t start,
                   const Counters& counters) {
  const auto* launch = std::get_if<Launch>(&command);
  const auto* row = std::ranges::find_if(command_names, [type](const auto& entry) { return entry.first == type; });
  std::string_view name = row == std::end(command_names) ? "command" : row->second;
  std::string args = concat(R"("bytes":)", counters.bytes_moved);
  if (launch) {
    name = launch->kernel().name;
    const auto list = [](const Size3& size) { return concat('[', size[0], ',', size[1], ',', size[2], ']'); };
    args = concat(R"("global":)", list(launch->range.global), R"(,"group":)", list(launch->range.group),
                  R"(,"simd_width":)", counters.simd_width, R"(,"threads":)", counters.threads);
    if (counters.variant) args += concat(R"(,"variant":)", json_string(launch->module->facts));
  }
  const char* category = launch                                                                 ? "launch"
                         : counters.bytes_moved > 0 && !std::holds_alternative<Replay>(command) ? "copy"
                                                                                                : "command";
  const unsigned track = first_queue_track + queue;

  TraceFile& file = trace_file();
  const std::lock_guard lock(file.mutex);
  file.under_way.erase(track);
  if (file.named_tracks.insert(track).second) {
    file.add(concat(R"({"ph":"M","name":"thread_name","pid":)", getpid(), R"(,"tid":)", track,
                    R"(,"args":{"name":"queue )", queue, R"("}})"));
  }
  file.add(complete_event(category, name, track, start, counters.nanoseconds, args));
}

}  // namespace cruller
