// The host's half of OpenCL C's printf (OpenCL C 3.0, section 6.15.14). common/kernel_io.h has the buffer's layout.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace cruller {

inline constexpr size_t printf_buffer_size = size_t{4} << 20;

/// Makes zeroed memory of printf_buffer_size an empty buffer.
void start_printf_buffer(std::byte* buffer);
/// The text of a buffer's records. It leaves the buffer empty. Those that are requests (common/kernel_requests.h) are
/// added to `requests`.
std::string drain_printf_buffer(std::byte* buffer, std::span<const std::string> strings, std::string& requests);
/// The same, written to standard output.
void print_printf_buffer(std::byte* buffer, std::span<const std::string> strings, std::string& requests);

}  // namespace cruller
