// CRULLER_TRACE: a timeline in the Trace Event Format, which Perfetto opens. The file is whole after every event.
#pragma once

#include <string_view>

#include "runtime/device.h"

namespace cruller {

bool tracing();
/// Reads the setting again.
void restart_trace();

/// Something that the calling thread did from `start` (by now_ns) until now. Does nothing unless tracing.
void trace_span(std::string_view category, std::string_view name, uint64_t start, std::string_view detail);
/// Stands in the file until the queue's next command has ended, so that the trace of a crash names the kernel.
void trace_launch_start(unsigned queue, const Launch& launch);
/// A command, on the track of the queue with this number.
void trace_command(unsigned queue, cl_command_type type, const Command& command, uint64_t start,
                   const Counters& counters);

}  // namespace cruller
