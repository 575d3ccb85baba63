#pragma once

#include "drm/payload.h"
#include "runtime/device.h"

namespace cruller::drm {

/// Records launches in a batch, and runs it when the queue wants them finished, or it has no more room or time.
class GenStream : public Stream {
 public:
  GenStream(Device& device, Gpu& gpu) : device_(device), gpu_(gpu), batch_(gpu) {}

  size_t batch_size() const override { return 64; }
  void launch(const Launch& launch, Counters& counters) override;
  void finish() override;
  void set_time_limit(int64_t nanoseconds) override { time_limit_ = nanoseconds; }

 private:
  /// A launch, or the part of it that is in this batch.
  struct Timed {
    const Launch* launch;
    Counters* counters;
    uint64_t threads;
  };

  void record_in_slices(const Launch& launch, Counters& counters, const Slice& whole);
  void record(const Launch& launch, Counters& counters, const Slice& slice);
  bool has_room() const;
  void run_batch();
  void start_batch();
  /// Returns the surfaces of the binding table.
  std::vector<uint32_t> bind(const Launch& launch, Inputs& inputs);
  void set_pipeline_state(const gen::KernelCode& code, const Walker& walker);
  void print(const Launch& launch);

  Device& device_;
  Gpu& gpu_;
  Batch batch_;
  int64_t time_limit_ = -1;
  ObjectRef scratch_;
  ObjectRef printf_buffer_;

  // What the open batch holds.
  uint32_t window_surface_ = 0;
  uint32_t sampler_table_ = 0;
  std::optional<bool> has_local_memory_;
  FrontEnd front_end_;
  std::vector<Timed> launches_;
  double planned_ns_ = 0;
};

}  // namespace cruller::drm
