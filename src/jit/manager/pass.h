// A row of a pipeline's table, and the ways to make one from a function.
#pragma once

#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/manager/job.h"

namespace cruller::jit {

struct Pass {
  std::string_view name;  ///< It starts with `llvm-` if it only runs LLVM's own passes.
  void (*run)(Job& job, const Pass& row);
  std::string_view remark = {};  ///< What it counts, if its function returns a number.
  std::string_view stage = {};   ///< The name by which `--emit` knows the IR after it.
  Feature needs = Feature::none;
  bool is_optional = false;  ///< `-cl-opt-disable` leaves it out.

  constexpr Pass counting(std::string_view what) const { return {name, run, what, stage, needs, is_optional}; }
  constexpr Pass ending(std::string_view its_stage) const { return {name, run, remark, its_stage, needs, is_optional}; }
  constexpr Pass only_with(Feature feature) const { return {name, run, remark, stage, feature, is_optional}; }
  constexpr Pass optional() const { return {name, run, remark, stage, needs, true}; }
};

/// `function` takes the job, or the module, or that and the binary.
template <auto function>
void on_module(Job& job, const Pass&) {
  if constexpr (std::is_invocable_v<decltype(function), Job&>) {
    function(job);
  } else if constexpr (std::is_invocable_v<decltype(function), llvm::Module&>) {
    function(job.module);
  } else {
    function(job.module, job.binary);
  }
}

/// `function` takes a function with one of `roles`, and perhaps the job or its kernel.
template <auto function, Role... roles>
void on(Job& job, const Pass& row) {
  for (llvm::Function* each : functions_with(job.module, {roles...})) {
    const auto call = [&] {
      if constexpr (std::is_invocable_v<decltype(function), llvm::Function&>) {
        return function(*each);
      } else if constexpr (std::is_invocable_v<decltype(function), llvm::Function&, Job&>) {
        return function(*each, job);
      } else {
        return function(*each, job.kernel_of(*each));
      }
    };
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
    } else if (const unsigned count = call()) {
      job.remarks_on(*each)[std::string(row.remark)] += count;
    }
  }
}

template <auto function>
void on_every_function(Job& job, const Pass& row) {
  using enum Role;
  on<function, none, item, fast, general, busy, entry>(job, row);
}

/// For kernels that are still as Clang made them. `function` takes one, and perhaps its description, and the job.
template <auto function>
void on_kernels(Job& job, const Pass&) {
  for (KernelInfo& info : job.binary.kernels) {
    llvm::Function& kernel = *job.module.getFunction(info.name);
    try {
      if constexpr (std::is_invocable_v<decltype(function), llvm::Function&>) {
        function(kernel);
      } else if constexpr (std::is_invocable_v<decltype(function), llvm::Function&, KernelInfo&>) {
        function(kernel, info);
      } else {
        function(kernel, info, job);
      }
    } catch (const Error& error) {
      throw Error("cannot build kernel ", info.name, " for ", job.target.name, ": ", error.what());
    }
  }
}

template <Stock... passes>
void stock(llvm::Function& function) {
  run_passes(function, {passes...});
}

}  // namespace cruller::jit
