// The two wrappers that stored data wears:
//
//   packed = one zstd frame that states its content's size, and then any annexes
//   annex  = a skippable frame (RFC 8878, 3.1.2), which `unpack` passes over. Its kind is in its magic number
//   sealed = checksum:Digest byte*
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cruller {

std::string pack(std::string_view bytes);
/// Throws Error, naming `what`, if the frame is damaged or holds more than limits::unpacked_size.
std::string unpack(std::string_view packed, std::string_view what);

enum class Annex : uint8_t { seed, provenance };
std::string make_annex(Annex kind, std::string_view bytes);
/// Empty if there is none.
std::string_view annex_of(std::string_view packed, Annex kind);

std::string seal(std::string_view bytes);
/// Throws Error, naming `what`, if the checksum does not match.
std::string_view unseal(std::string_view sealed, std::string_view what);

}  // namespace cruller
