// The two ends of a variant's way through the compiler: the seed that a build leaves, and the request that grows it.
#pragma once

#include <memory>

#include "common/seed.h"
#include "common/target.h"
#include "common/wire.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace cruller::jit {

/// Of a program as the front end leaves it. Nothing if none of its kernels can have variants.
std::optional<Seed> make_seed(const llvm::Module& module, const BuildOptions& options, const Target& target,
                              std::string_view compiler_id);

/// The program of a request with Action::specialise. Throws Error if another compiler made the seed, since its general
/// binary may round otherwise.
std::unique_ptr<llvm::Module> open_seed(const wire::Request& request, const BuildOptions& options,
                                        std::string_view compiler_id, llvm::LLVMContext& context);

/// Leaves the kernel that the facts name as the only one, and gives it their group size as its required one.
void keep_variant_kernel(llvm::Module& module, std::string_view facts);

}  // namespace cruller::jit
