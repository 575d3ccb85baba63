// The two wrappers that stored data wears:
//
//   packed = one zstd frame that states its content's size, and then perhaps an annex
//   annex  = a skippable frame (RFC 8878, 3.1.2), which `unpack` passes over
//   sealed = checksum:Digest byte*
#pragma once

#include <string>
#include <string_view>

namespace cruller {

std::string pack(std::string_view bytes);
/// Throws Error, naming `what`, if the frame is damaged or holds more than limits::unpacked_size.
std::string unpack(std::string_view packed, std::string_view what);

std::string make_annex(std::string_view bytes);
/// Empty if there is none.
std::string_view annex_of(std::string_view packed);

std::string seal(std::string_view bytes);
/// Throws Error, naming `what`, if the checksum does not match.
std::string_view unseal(std::string_view sealed, std::string_view what);

}  // namespace cruller
