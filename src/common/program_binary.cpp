#include "common/program_binary.h"

#include "common/hash.h"
#include "common/serial.h"

namespace cruller {
namespace {

constexpr std::string_view binary_magic = "CRULLBIN";
constexpr std::string_view binary_what = "the program binary";

/// The runtime trusts these, and a binary may come from anywhere.
void check_kernel(const KernelInfo& kernel) {
  if (kernel.simd_width == 0 || kernel.sub_group_size == 0) {
    throw Error(binary_what, " gives kernel '", kernel.name, "' a width of 0");
  }
  for (const KernelArg& arg : kernel.args) {
    const bool known = arg.kind <= ArgKind::pipe && arg.access <= Access::read_write;
    const bool sized = arg.kind == ArgKind::value || arg.size == sizeof(uint64_t);
    if (!known || !sized || uint64_t{arg.offset} + arg.size > kernel.arg_block_size) {
      throw Error(binary_what, " has an impossible argument in kernel '", kernel.name, "'");
    }
  }
}

}  // namespace

std::string write_program_binary(const ProgramBinary& binary) {
  const std::string body = encode(binary) + (binary.seed ? write_seed(*binary.seed) : "");
  const uint32_t version = binary.seed ? seeded_binary_version : program_binary_version;
  return concat(binary_magic, encode(version), as_bytes(hash(body)), body);
}

ProgramBinary read_program_binary(std::string_view bytes) {
  if (!bytes.starts_with(binary_magic)) throw Error("this is not a Cruller program binary");
  Reader reader(bytes.substr(binary_magic.size()), binary_what);
  uint32_t version = 0;
  Digest checksum{};
  reader(version, checksum);
  if (version != program_binary_version && version != seeded_binary_version) {
    throw Error(binary_what, " has format version ", version, ", and this runtime reads up to version ",
                seeded_binary_version, "; build the program again from source");
  }
  if (hash(reader.rest()) != checksum) throw Error(binary_what, " is damaged: its checksum does not match");
  ProgramBinary binary;
  if (version == program_binary_version) {
    binary = decode<ProgramBinary>(reader.rest(), binary_what);
  } else {
    reader(binary);
    binary.seed = read_seed(reader.rest());
  }
  if (binary.type > BinaryType::library) throw Error(binary_what, " is of an unknown type");
  for (const KernelInfo& kernel : binary.kernels) check_kernel(kernel);
  return binary;
}

}  // namespace cruller
