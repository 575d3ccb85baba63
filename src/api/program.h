#pragma once

#include <condition_variable>

#include "api/context.h"
#include "api/large_buffers.h"
#include "runtime/build/builder.h"
#include "runtime/variants/program_variants.h"

namespace cruller::api {

class Program : public Counted, public _cl_program {
 public:
  enum class Source { opencl_c, spirv, bitcode, binary, link, built_in };

  /// What the program is on one device.
  struct Build {
    ClDevice* device;
    cl_build_status status = CL_BUILD_NONE;
    std::string options{};
    std::string log{};
    std::shared_ptr<const ProgramBinary> binary{};
    Ref<Module> module{};  ///< Once an executable is built.
    Ref<variants::ProgramVariants> variants{};
    Ref<LargeBuild> large{};
    cruller_origin origin = CRULLER_ORIGIN_HOST;
  };

  /// The codes that tell building, compiling and linking apart.
  struct Step {
    const char* name;
    Action action;
    cl_int bad_options;
    cl_int failure;
    cl_int no_compiler;
  };
  using Maker = std::function<build::Result(const Build& before)>;

  Program(Context& context, Source source, std::string text, std::span<ClDevice* const> devices);

  Source source() const { return source_; }
  const std::string& text() const { return text_; }
  /// The text, with any specialization constants set.
  std::string input() const;
  void specialise(cl_uint id, std::string_view value);
  /// The devices that the host names, or all of the program's if it names none.
  std::vector<ClDevice*> checked_devices(cl_uint count, const cl_device_id* handles) const;
  /// A copy, as another thread may be building.
  Build build_on(const ClDevice& device) const;

  /// Takes a binary that the host gave. A built-in program can run at once.
  void adopt(const ClDevice& device, std::shared_ptr<const ProgramBinary> binary);
  /// Marks the devices' builds as in progress, and returns them as they were, with the new options.
  std::vector<Build> start_making(std::span<ClDevice* const> devices, std::string_view options);
  /// Runs one step for each of those, and then throws the first failure.
  void make(const Step& step, std::vector<Build> work, const Maker& maker);
  /// A host that gives a callback may still go straight on to use the program, as other drivers let it.
  void wait_until_made() const;

  /// While there are kernels the program cannot be built again. Returns the builds that have an executable.
  std::vector<Build> attach_kernel();
  void detach_kernel();

  Answer query(cl_program_info name) const;
  Answer query_build(const ClDevice& device, cl_program_build_info name) const;
  /// Has an entry, perhaps empty, for each device.
  std::vector<std::string> binaries() const;
  std::vector<std::string> kernel_names() const;

 private:
  size_t index_of(const ClDevice& device) const;

  const Source source_;
  const std::string text_;
  std::vector<ClDevice*> devices_;
  mutable std::mutex mutex_;
  mutable std::condition_variable made_;
  pid_t maker_ = 0;  ///< A build in progress does not follow a fork.
  std::string specialised_;
  std::vector<Build> builds_;
  size_t kernels_ = 0;
};

}  // namespace cruller::api
