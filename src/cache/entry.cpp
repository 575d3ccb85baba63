#include "cache/entry.h"

#include "common/facts.h"
#include "common/packing.h"
#include "common/program_binary.h"
#include "common/text.h"

namespace cruller::cache {

Keys keys_of(const wire::Request& request) {
  Keys keys;
  if (request.action == Action::specialise) {
    keys.source = hash_fields({encode(request.action), request.source});
    keys.request = request_key(keys.source, "", request.target);
    return keys;
  }
  keys.source = hash_fields({encode(request.action), encode(request.language), request.source, encode(request.headers),
                             encode(request.inputs)});
  keys.request = request_key(keys.source, request.options, request.target);
  return keys;
}

Digest request_key(const Digest& source, std::string_view options, std::string_view target) {
  return hash_fields({as_bytes(source), options, target, encode(program_binary_version)});
}

// A variant's key already says which compiler made it.
Digest Entry::edition() const { return facts().empty() ? hash_fields({compiler, encode(lookups)}) : hash(options); }

std::string_view Entry::facts() const {
  return keys.request == request_key(keys.source, "", target) ? facts_in(options) : "";
}

ProgramBinary Entry::binary_of(const Product& unpacked) const {
  ProgramBinary binary = read_program_binary(unpacked.binary);
  binary.seed = read_seed(annex_of(product, Annex::seed));
  return binary;
}

Product Entry::unpack_product() const { return decode<Product>(unpack(product, "an entry"), "an entry"); }

Entry make_entry(const wire::Request& request, const wire::Response& response, std::vector<Lookup> lookups,
                 const std::string& compiler) {
  const ProgramBinary binary = read_program_binary(response.binary);
  return {.keys = keys_of(request),
          .lookups = std::move(lookups),
          .optional_headers = response.optional_headers,
          .compiler = compiler,
          .target = request.target,
          .options = request.options,
          .kernels = join(binary.kernels, " ", [](const KernelInfo& kernel) { return kernel.name; }),
          .product = pack(encode(Product{response.log, response.binary})) +
                     (response.emitted.empty() ? "" : make_annex(Annex::seed, response.emitted))};
}

std::string write_entry(const Entry& entry) { return seal(encode(entry)); }

Entry read_entry(std::string_view bytes) { return decode<Entry>(unseal(bytes, "an entry"), "an entry"); }

void check_entry(const Entry& entry) { entry.binary_of(entry.unpack_product()); }

}  // namespace cruller::cache
