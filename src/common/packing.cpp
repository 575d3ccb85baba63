#include "common/packing.h"

#include <zstd.h>

#include "common/error.h"
#include "common/hash.h"
#include "common/limits.h"
#include "common/serial.h"

namespace cruller {

std::string pack(std::string_view bytes) {
  if (bytes.size() > limits::unpacked_size) {
    throw Error("cannot store ", bytes.size(), " bytes; the limit is ", limits::unpacked_size >> 20, " MiB");
  }
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size)) throw Error("cannot compress: ", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string unpack(std::string_view packed, std::string_view what) {
  const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN) {
    throw Error(what, " is damaged: it is not a zstd frame of known size");
  }
  if (size > limits::unpacked_size) {
    throw Error(what, " would unpack to ", size, " bytes; the limit is ", limits::unpacked_size >> 20, " MiB");
  }
  std::string bytes(size, '\0');
  const size_t result = ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
  if (result != size) throw Error(what, " is damaged: ", ZSTD_getErrorName(result));
  return bytes;
}

std::string make_annex(Annex kind, std::string_view bytes) {
  return encode(ZSTD_MAGIC_SKIPPABLE_START + static_cast<uint32_t>(kind)) + encode(std::string(bytes));
}

std::string_view annex_of(std::string_view packed, Annex kind) {
  constexpr size_t head_size = 2 * sizeof(uint32_t);
  const std::string magic = encode(ZSTD_MAGIC_SKIPPABLE_START + static_cast<uint32_t>(kind));
  while (!packed.empty()) {
    const size_t size = ZSTD_findFrameCompressedSize(packed.data(), packed.size());
    if (ZSTD_isError(size)) break;
    if (packed.starts_with(magic)) return packed.substr(head_size, size - head_size);
    packed.remove_prefix(size);
  }
  return {};
}

std::string seal(std::string_view bytes) { return concat(as_bytes(hash(bytes)), bytes); }

std::string_view unseal(std::string_view sealed, std::string_view what) {
  if (sealed.size() < sizeof(Digest) || !sealed.starts_with(as_bytes(hash(sealed.substr(sizeof(Digest)))))) {
    throw Error(what, " is damaged: its checksum does not match");
  }
  return sealed.substr(sizeof(Digest));
}

}  // namespace cruller
