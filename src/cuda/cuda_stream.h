#pragma once

#include "cuda/cuda_module.h"
#include "runtime/device.h"

namespace cruller::cuda {

class CudaStream : public Stream {
 public:
  CudaStream(Device& device, const Card& card);
  ~CudaStream() override;

  size_t batch_size() const override { return 1024; }
  void launch(const Launch& launch, Counters& counters) override;
  void copy(const Copy& copy) override;
  void fill(const Fill& fill) override;
  void finish() override;

 private:
  CUdeviceptr address_of(const Memory& memory, Use use);
  size_t choose_entry(const ptx::KernelCode& code, const Launch& launch) const;
  CUdeviceptr start_printf();
  void end_printf(const Launch& launch);

  Device& device_;
  const Card& card_;
  CUstream handle_ = nullptr;
  bool is_busy_ = false;
  std::vector<Storage*> shared_;  ///< Others see these through a file, so they go back to the host after each batch.
  std::string args_;
  std::vector<cpu::ImageView> views_;
  std::vector<void*> parameters_;
  HostMemory printed_;
  std::optional<CardMemory> printf_buffer_;
};

}  // namespace cruller::cuda
