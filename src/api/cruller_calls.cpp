// The calls of cruller/cruller.h.
#include "api/cl_queue.h"
#include "api/program.h"
#include "cache/bundle.h"
#include "common/settings.h"
#include "runtime/trace.h"

namespace cruller::api {
extern "C" {

const char* cruller_version() { return CRULLER_VERSION; }

cl_int cruller_set(const char* variable, const char* value) {
  return guarded(nullptr, [&] {
    const std::optional<Setting> which = find_setting(variable ? variable : "");
    require(which.has_value(), CL_INVALID_VALUE, "there is no variable '", variable ? variable : "", "'");
    set_setting(*which, value ? std::optional<std::string_view>(value) : std::nullopt);
    if (which == Setting::trace) restart_trace();
  });
}

cl_int cruller_add_bundle(const void* bytes, size_t size) {
  return guarded(nullptr, [&] {
    require(bytes && size > 0, CL_INVALID_VALUE, "the bundle is empty");
    const std::string_view bundle(static_cast<const char*>(bytes), size);
    try {
      cache::Bundle::in_memory(bundle);
    } catch (const Error& error) {
      fail(CL_INVALID_BINARY, error.what());
    }
    add_memory_bundle(bundle);
  });
}

void cruller_set_log_sink(LogSink sink, void* user_data) { set_log_sink(sink, user_data); }

cl_int cruller_get_origin(cl_program program, cl_device_id device, cruller_origin* origin) {
  return guarded(program, [&] {
    const Program::Build build = checked(program).build_on(checked(device));
    require(origin, CL_INVALID_VALUE, "there is nowhere to put the origin");
    require(build.binary != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program has no binary for the device");
    *origin = build.origin;
  });
}

cl_int cruller_get_counters(cl_event handle, cruller_counters* counters, size_t size) {
  return guarded(handle, [&] {
    const ClEvent& event = checked(handle);
    require(counters, CL_INVALID_VALUE, "there is nowhere to put the counters");
    require(event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    std::memset(counters, 0, size);
    std::memcpy(counters, &event.counters(), std::min(size, sizeof *counters));
  });
}

}  // extern "C"
}  // namespace cruller::api
