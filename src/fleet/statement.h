// What a store holds under one name: signed statements of what a request compiles to.
//
//   object = "CRULLSIG" version:u32 count:u32 Signed*      the newest first
//
// A signature covers the first twelve bytes of an object, `edition` and `statement`, which is packed(Statement).
#pragma once

#include <span>

#include "cache/entry.h"
#include "fleet/keys.h"

namespace cruller::fleet {

inline constexpr uint32_t object_version = 1;
inline constexpr size_t largest_object = size_t{64} << 20;

/// Of all that decides a build but its headers. It names the build in a store.
Fingerprint fingerprint_of(wire::Request request);

/// Exactly which build a binary is of. A bundle keeps this in an annex of each entry, since it has no source.
struct Provenance {
  struct Header {
    std::string path;
    std::optional<Fingerprint> content;  ///< Nothing if there was no such file.

    void fields(auto& f) { f(path, content); }
  };
  Fingerprint request{};
  std::vector<Header> headers;  ///< In the order that the compiler asked.

  /// The look-ups, if each has the same answer here.
  std::optional<std::vector<cache::Lookup>> holds_for(cache::Headers& here) const;
  void fields(auto& f) { f(request, headers); }
};

Provenance provenance_of(const wire::Request& request, std::span<const cache::Lookup> lookups, cache::Headers& headers);
std::optional<Provenance> provenance_in(const cache::Entry& entry);
/// Does nothing if the entry has one, or in a build without libsodium.
void attach_provenance(cache::Entry& entry, const wire::Request& request, cache::Headers headers);

struct Statement {
  Provenance provenance;
  std::string compiler;
  wire::Response response;            ///< With the seed.
  std::vector<std::string> wanted{};  ///< If there are any, there is no response yet: a builder asks for these files.

  void fields(auto& f) { f(provenance, compiler, response, wanted); }
};

struct Signed {
  PublicKey signer{};
  Signature signature{};
  Fingerprint edition{};  ///< Of the provenance and the compiler.
  std::string statement;

  void fields(auto& f) { f(signer, signature, edition, statement); }
};

Signed sign(const Statement& statement, const SecretKey& key);
/// Throws Error, with the reason, unless a trusted key signed it for this very request. Only then is it unpacked.
Statement verify(const Signed& entry, std::span<const PublicKey> trusted, const Fingerprint& request);

std::string write_object(const std::vector<Signed>& entries);
/// Throws Error on anything else.
std::vector<Signed> read_object(std::string_view bytes);
/// The object with a new entry in front, and as many of its other editions as there is room for.
std::string add_to_object(std::string_view old, Signed entry);

}  // namespace cruller::fleet
