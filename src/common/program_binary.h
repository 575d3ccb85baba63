// What the compiler makes of a program: the bytes of CL_PROGRAM_BINARIES, and of a cache entry.
//
//   binary = "CRULLBIN" version:u32 checksum:Digest ProgramBinary seed?
//
// The checksum covers all that follows it. A ProgramBinary is encoded as common/serial.h says. Version 2 is version 1
// and a seed (common/seed.h). Only a host is given it: entries and the wire keep version 1, and carry the seed beside
// it, so that they serve hosts that were linked before there were seeds.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/seed.h"

namespace cruller {

inline constexpr uint32_t program_binary_version = 1;
inline constexpr uint32_t seeded_binary_version = 2;

/// What the host passes for an argument, and what its place in the argument block holds.
enum class ArgKind : uint8_t {
  value,     ///< The bytes themselves.
  global,    ///< A 64-bit device address.
  constant,  ///< A 64-bit device address.
  local,     ///< A 64-bit offset into the group's local memory, after the kernel's own `local_memory_size`.
  image,     ///< A 64-bit handle whose meaning is the device's.
  sampler,   ///< The CLK_* bits of OpenCL C's sampler_t, in 64 bits. For a queue_t, 1.
  pipe,      ///< A 64-bit device address.
};

enum class Access : uint8_t { none, read_only, write_only, read_write };

struct KernelArg {
  ArgKind kind = ArgKind::value;
  uint32_t offset = 0;  ///< In the argument block.
  uint32_t size = 0;
  Access access = Access::none;
  uint32_t type_qualifiers = 0;  ///< CL_KERNEL_ARG_TYPE_* bits.
  std::string type_name;         ///< As written, for CL_KERNEL_ARG_TYPE_NAME.
  std::string base_type_name;    ///< With typedefs resolved, such as `image2d_t`.
  std::string name;

  void fields(auto& f) { f(kind, offset, size, access, type_qualifiers, type_name, base_type_name, name); }
};

struct KernelInfo {
  std::string name;
  std::string attributes;  ///< For CL_KERNEL_ATTRIBUTES.
  std::vector<KernelArg> args;
  uint32_t arg_block_size = 0;
  std::array<uint32_t, 3> required_group_size{};  ///< Zeros if the kernel names none.
  uint32_t required_sub_group_size = 0;
  bool needs_uniform_groups = true;
  bool uses_printf = false;
  uint64_t local_memory_size = 0;    ///< Of the kernel's own `local` variables.
  uint64_t private_memory_size = 0;  ///< For each work-item.
  uint32_t simd_width = 1;           ///< Work-items that run in step; 1 on the scalar path.
  uint32_t sub_group_size = 1;
  std::string device_data;  ///< Encoded by the target's back end, for its device.

  void fields(auto& f) {
    f(name, attributes, args, arg_block_size, required_group_size, required_sub_group_size, needs_uniform_groups,
      uses_printf, local_memory_size, private_memory_size, simd_width, sub_group_size, device_data);
  }
};

enum class BinaryType : uint8_t { executable, compiled_object, library };

struct ProgramBinary {
  std::string target;
  BinaryType type = BinaryType::executable;
  std::vector<KernelInfo> kernels;
  /// An executable's code and data, encoded by the target's back end. LLVM bitcode for the other types.
  std::string code;
  uint64_t global_variable_size = 0;
  std::vector<std::string> printf_strings;
  std::optional<Seed> seed;  ///< Nothing if no kernel can have variants.

  void fields(auto& f) { f(target, type, kernels, code, global_variable_size, printf_strings); }
};

std::string write_program_binary(const ProgramBinary& binary);
/// Throws Error, with the cause, on bytes that are damaged, of a later version, or no program binary at all.
ProgramBinary read_program_binary(std::string_view bytes);

}  // namespace cruller
