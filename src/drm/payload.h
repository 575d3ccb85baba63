// What a kernel's threads find in their registers, as common/gen_abi.h lays it out.
#pragma once

#include "drm/commands.h"
#include "drm/gen_module.h"

namespace cruller::drm {

/// A launch's inputs, as dwords. Addresses stay apart until they reach the batch, which may have to relocate them.
class Inputs {
 public:
  explicit Inputs(const Launch& launch);

  void set_shape(const gen::Launch& shape);
  void set_address(size_t offset, Address address) { addresses_.emplace_back(offset / 4, std::move(address)); }
  void add_image(const ImageLayout& image);
  /// Puts the argument block, of `size` bytes, in memory if the kernel reads it there.
  void copy_arguments(Heap& heap, const gen::KernelCode& code, size_t size);

  /// Writes one walker's payload to the dynamic heap, and notes its place and sizes in the walker.
  void add_payload(Batch& batch, const gen::KernelCode& code, const std::array<uint32_t, 3>& local_size,
                   Walker& walker) const;

 private:
  void write_constants(Heap& heap, uint32_t offset, const gen::KernelCode& code) const;

  std::vector<uint32_t> dwords_;
  std::vector<std::pair<uint32_t, Address>> addresses_;
};

/// The registers of the CURBE that each thread takes, where there is no indirect data.
unsigned curbe_registers_of_thread(const gen::KernelCode& code, unsigned simd_width);

}  // namespace cruller::drm
