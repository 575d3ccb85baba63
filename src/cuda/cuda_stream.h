#pragma once

#include "cuda/card_memory.h"
#include "cuda/cuda_module.h"
#include "cuda/replay_graphs.h"
#include "runtime/device.h"

namespace cruller::cuda {

class CudaStream : public Stream {
 public:
  CudaStream(Device& device, const Card& card);
  ~CudaStream() override;

  size_t batch_size() const override { return 1024; }
  void launch(const Launch& launch, Counters& counters) override;
  bool starts_early() const override { return true; }
  bool launch_early(const Launch& launch) noexcept override;
  void copy(const Copy& copy) override;
  void fill(const Fill& fill) override;
  void replay(ReplayState* state, const std::function<void()>& commands) override;
  void finish() override;

 private:
  CardMemory& on_card(Storage& storage, ByteRange range, Use use);
  CUdeviceptr address_of(const Place& place, const Size3& extent, Use use);  ///< Or the host's, if it has no memory.
  void bind_arguments(const Launch& launch);
  bool bind_textures(const Launch& launch, const ptx::Entry& entry);
  void add_parameter(void* value, size_t size);
  /// In a replay, starts the launches that have been gathered.
  void start_graph();
  CUdeviceptr start_printf();
  void end_printf(const Launch& launch);

  Device& device_;
  const Card& card_;
  CUstream handle_ = nullptr;
  bool is_busy_ = false;
  /// Others see these through a file, so they go back to the host after each batch.
  std::vector<std::pair<Storage*, ByteRange>> shared_;
  std::vector<const Storage*> last_written_;  ///< By the latest launch.
  std::exception_ptr early_failure_;
  ReplayGraphs* graphs_ = nullptr;  ///< During a replay.

  // The parameters of the launch in hand.
  std::string args_;
  std::vector<CUdeviceptr> addresses_;
  std::vector<cpu::ImageView> views_;
  std::vector<CUtexObject> textures_;
  std::vector<void*> parameters_;
  std::vector<uint32_t> sizes_;

  HostMemory printed_;
  std::optional<CardMemory> printf_buffer_;
};

}  // namespace cruller::cuda
