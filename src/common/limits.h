// What a build may ask for. Each limit is far above real use; docs/cache.md lists them.
#pragma once

#include <cstddef>

namespace cruller::limits {

inline constexpr size_t source_size = size_t{64} << 20;    ///< Of a program's source, and of one header.
inline constexpr size_t headers_size = size_t{128} << 20;  ///< Of all the headers that one build reads.
inline constexpr size_t header_lookups = 100'000;
inline constexpr size_t options_size = size_t{1} << 20;
inline constexpr size_t unpacked_size = size_t{256} << 20;  ///< Of anything decompressed, and of one message.
inline constexpr unsigned compile_seconds = 300;            ///< Unless CRULLER_COMPILE_TIMEOUT says otherwise.
inline constexpr size_t compile_memory = size_t{8} << 30;

}  // namespace cruller::limits
