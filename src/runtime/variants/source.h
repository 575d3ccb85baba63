#pragma once

#include "runtime/build/builder.h"
#include "runtime/device.h"

namespace cruller::variants {

/// Where one program's variants come from, and go.
class Source : public Counted {
 public:
  /// The binary must have a seed. `request` is as in build::Result.
  Source(Device& device, std::shared_ptr<const ProgramBinary> general, std::shared_ptr<const wire::Request> request)
      : device_(device), general_(std::move(general)), request_(std::move(request)) {}

  Device& device() const { return device_; }
  const ProgramBinary& general() const { return *general_; }

  /// Both give null for a variant that was dropped, and throw Error for one that cannot take the general kernel's
  /// place.
  Ref<Module> load(const cache::Entry& entry) const;
  /// For the background thread alone.
  Ref<Module> build(const std::string& facts);

  void record(std::string_view facts) const { build::record_variant(parent(), facts); }
  void drop(std::string_view facts) const { build::drop_variant(parent(), facts); }

 private:
  build::Parent parent() const { return {*general_->seed, general_->target}; }
  Ref<Module> load(ProgramBinary binary, std::string_view facts) const;

  Device& device_;
  const std::shared_ptr<const ProgramBinary> general_;
  std::shared_ptr<const wire::Request> request_;
  std::optional<Seed> regained_;  ///< With the IR that a bundle left out.
};

}  // namespace cruller::variants
