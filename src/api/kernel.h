#pragma once

#include "api/mem_object.h"
#include "api/program.h"

namespace cruller::api {

class Kernel : public Counted, public _cl_kernel {
 public:
  Kernel(Program& program, std::string_view name);
  ~Kernel() override;
  Ref<Kernel> clone() const;

  /// What is the same on every device: the name and the arguments, but not their offsets.
  const KernelInfo& signature() const { return instances_.front().info(); }
  bool is_built_in() const { return program_->source() == Program::Source::built_in; }
  /// A null device stands for the only one.
  std::pair<const ClDevice&, const KernelInfo&> on(cl_device_id device) const;

  void set_arg(cl_uint index, size_t size, const void* value);
  void set_shared_arg(cl_uint index, const void* address);
  void set_exec_info(cl_kernel_exec_info name, size_t size, const void* value);

  /// A launch with the arguments as they are now, and with no range yet.
  Launch prepare(const ClDevice& device) const;
  /// Gives a launch that has its range the best variant whose facts hold, if there is one.
  void specialise(const ClDevice& device, Launch& launch) const {
    if (has_variants_) choose_variant(device, launch);
  }
  /// The kernel's own local memory, and that of the arguments set so far.
  size_t local_memory_size(const KernelInfo& info) const;

  Answer query(cl_kernel_info name) const;
  Answer query_arg(cl_uint index, cl_kernel_arg_info name) const;

 private:
  struct Instance {
    const ClDevice* device;
    Ref<Module> module;
    uint32_t index;
    Ref<variants::KernelVariants> variants;
    Ref<LargeBuild> large;

    const KernelInfo& info() const { return module->binary().kernels[index]; }
  };

  struct Argument {
    bool set = false;
    std::string bytes{};
    size_t local_size = 0;
    /// A kernel must not keep its arguments alive, so a memory object is checked again at each launch.
    cl_mem object = nullptr;
    const void* shared = nullptr;
    bool is_system = false;  ///< That pointer is to the host's own memory.
    bool may_be_large = false;
  };

  const KernelArg& parameter(cl_uint index) const;
  const Instance* find_instance(const ClDevice& device) const;
  void choose_variant(const ClDevice& device, Launch& launch) const;
  void give_extents(Launch& launch) const;
  Binding bind(uint32_t index, const ClDevice& device) const;

  Ref<Program> program_;
  std::vector<Instance> instances_;
  bool has_variants_ = false;
  std::vector<Argument> arguments_;
  std::vector<void*> reachable_;
};

}  // namespace cruller::api
