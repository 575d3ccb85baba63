// What glibc and musl do differently.
#pragma once

#include <spawn.h>

#include <string>

namespace cruller {

/// What an `errno` means.
std::string error_text(int code);

/// Such as SIGSEGV, for the signals that end a process unasked. Otherwise it is empty.
std::string_view signal_name(int number);

/// Has a spawned process close every descriptor from `first` up.
void close_descriptors_from(posix_spawn_file_actions_t& actions, int first);

}  // namespace cruller
