// One compiled program, as the cache and bundles hold it:
//
//   entry = sealed(Entry)          `sealed` and `packed` are in common/packing.h; structs in common/serial.h
//   Entry::product = packed(Product)      with annexes for a seed and a provenance (fleet/statement.h)
//
// Finding one takes two steps, as in ccache's direct mode. The key, a hash of the request, gives candidates; a
// candidate serves if each header look-up that its compile made still has the same answer. All the variants
// of one program for one target have one key, so that one look-up finds them, and differ in their options.
#pragma once

#include <string>
#include <vector>

#include "cache/headers.h"
#include "common/hash.h"
#include "common/program_binary.h"
#include "common/wire.h"

namespace cruller::cache {

struct Keys {
  Digest source{};   ///< Of the program alone. It finds the neighbours that explain a miss.
  Digest request{};  ///< Of the program, the options, the target, and the version of the binary format.

  void fields(auto& f) { f(source, request); }
};

Keys keys_of(const wire::Request& request);
Digest request_key(const Digest& source, std::string_view options, std::string_view target);

struct Product {
  std::string log;
  std::string binary;  ///< As common/program_binary.h says.

  void fields(auto& f) { f(log, binary); }
};

struct Entry {
  Keys keys;
  std::vector<Lookup> lookups;    ///< In the order that the compiler asked.
  bool optional_headers = false;  ///< `__has_include` found a file, so the program has a meaning without it too.
  std::string compiler;           ///< Its build id.
  std::string target;
  std::string options;
  std::string kernels;  ///< Their names, with spaces between, for people.
  std::string product;

  /// Tells apart the entries of one key.
  Digest edition() const;
  /// Empty unless it is a variant.
  std::string_view facts() const;
  /// A variant that was no faster leaves an entry with no kernel, so that it is not compiled again.
  bool is_dropped_variant() const { return kernels.empty() && !facts().empty(); }
  /// Throws Error if it cannot be unpacked.
  Product unpack_product() const;
  /// With its seed. Throws Error on any damage.
  ProgramBinary binary_of(const Product& unpacked) const;

  void fields(auto& f) { f(keys, lookups, optional_headers, compiler, target, options, kernels, product); }
};

/// What the response emitted is taken to be the seed. Throws Error if its binary is damaged.
Entry make_entry(const wire::Request& request, const wire::Response& response, std::vector<Lookup> lookups,
                 const std::string& compiler);

std::string write_entry(const Entry& entry);
/// Throws Error if the bytes are damaged.
Entry read_entry(std::string_view bytes);
/// Reads all that an entry holds, down to its program binary. Throws Error on any damage.
void check_entry(const Entry& entry);

}  // namespace cruller::cache
