// The two wrappers that stored data wears:
//
//   packed = one zstd frame that states its content's size
//   sealed = checksum:Digest byte*
#pragma once

#include <string>
#include <string_view>

namespace cruller {

std::string pack(std::string_view bytes);
/// Throws Error, naming `what`, if the frame is damaged or holds more than limits::unpacked_size.
std::string unpack(std::string_view packed, std::string_view what);

std::string seal(std::string_view bytes);
/// Throws Error, naming `what`, if the checksum does not match.
std::string_view unseal(std::string_view sealed, std::string_view what);

}  // namespace cruller
