#include "fleet/statement.h"

#include <algorithm>

#include "common/packing.h"

namespace cruller::fleet {
namespace {

constexpr std::string_view object_magic = "CRULLSIG";
constexpr size_t most_editions = 8;

std::string object_head() { return concat(object_magic, encode(object_version)); }
std::string signed_part(const Signed& entry) { return object_head() + encode(entry.edition) + entry.statement; }

std::optional<Fingerprint> content_of(const std::string& path, cache::Headers& headers) {
  const std::optional<std::string>& text = headers.text(path);
  return text ? std::optional(fingerprint(*text)) : std::nullopt;
}

}  // namespace

Fingerprint fingerprint_of(wire::Request request) {
  request.emit.clear();                                              // The seed always comes with the binary.
  if (request.action == Action::specialise) request.inputs.clear();  // The compiler checks them against `source`.
  return fingerprint(encode(request));
}

std::optional<std::vector<cache::Lookup>> Provenance::holds_for(cache::Headers& here) const {
  std::vector<cache::Lookup> lookups;
  for (const Header& header : headers) {
    if (content_of(header.path, here) != header.content) return std::nullopt;
    lookups.push_back(here.look_up(header.path));
  }
  return lookups;
}

Provenance provenance_of(const wire::Request& request, std::span<const cache::Lookup> lookups,
                         cache::Headers& headers) {
  Provenance provenance{fingerprint_of(request), {}};
  for (const cache::Lookup& lookup : lookups)
    provenance.headers.push_back({lookup.path, content_of(lookup.path, headers)});
  return provenance;
}

std::optional<Provenance> provenance_in(const cache::Entry& entry) {
  const std::string_view annex = annex_of(entry.product, Annex::provenance);
  if (annex.empty()) return std::nullopt;
  return decode<Provenance>(annex, "an entry's provenance");
}

void attach_provenance(cache::Entry& entry, const wire::Request& request, cache::Headers headers) {
  if (!CRULLER_WITH_FLEET || provenance_in(entry)) return;
  if (const cache::Lookup* changed = headers.first_changed(entry.lookups))
    throw Error(changed->path, " changed during the build");
  entry.product += make_annex(Annex::provenance, encode(provenance_of(request, entry.lookups, headers)));
}

Signed sign(const Statement& statement, const SecretKey& key) {
  Signed entry{
      key.public_key(), {}, fingerprint(encode(statement.provenance) + statement.compiler), pack(encode(statement))};
  entry.signature = key.sign(signed_part(entry));
  return entry;
}

Statement verify(const Signed& entry, std::span<const PublicKey> trusted, const Fingerprint& request) {
  if (std::ranges::count(trusted, entry.signer) == 0)
    throw Error("its signer, ", hex_of(entry.signer).substr(0, 12), ", is not trusted");
  if (!is_signed_by(entry.signer, entry.signature, signed_part(entry))) throw Error("its signature does not hold");
  auto statement = decode<Statement>(unpack(entry.statement, "it"), "it");
  if (statement.provenance.request != request) throw Error("it was signed for another build");
  return statement;
}

std::string write_object(const std::vector<Signed>& entries) { return object_head() + encode(entries); }

std::vector<Signed> read_object(std::string_view bytes) {
  if (!bytes.starts_with(object_magic)) throw Error("it is not signed");
  Reader reader(bytes.substr(object_magic.size()), "it");
  uint32_t version = 0;
  reader(version);
  if (version != object_version)
    throw Error("it has format version ", version, ", and this Cruller reads version ", object_version);
  uint32_t count = 0;
  Reader(reader.rest(), "it")(count);
  if (count > most_editions) throw Error("it claims ", count, " entries");
  return decode<std::vector<Signed>>(reader.rest(), "it");
}

std::string add_to_object(std::string_view old, Signed entry) {
  std::vector<Signed> others;
  try {
    others = read_object(old);
  } catch (const Error&) {
    others.clear();  // Nobody can use it.
  }
  std::erase_if(others,
                [&](const Signed& other) { return other.edition == entry.edition && other.signer == entry.signer; });
  others.insert(others.begin(), std::move(entry));
  others.resize(std::min(others.size(), most_editions));
  for (; !others.empty(); others.pop_back()) {
    if (std::string bytes = write_object(others); bytes.size() <= largest_object) return bytes;
  }
  throw Error("the build is larger than a store's limit of ", largest_object >> 20, " MiB");
}

}  // namespace cruller::fleet
