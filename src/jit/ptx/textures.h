// The compiler's side of kernels/ptx/textures.cl.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>

#include "common/ptx_abi.h"

namespace cruller::jit {

bool is_texture_primitive(std::string_view base_name);
/// Whether it reads a texture. Such a call depends on nothing but its arguments.
bool is_texture_read(const llvm::Instruction& instruction);

/// Makes `item` read its images as plain memory. Adds a copy that reads textures, if there is any such read.
void split_off_textures(llvm::Function& item);

/// Lists the textures that an optimised item function needs, and numbers its requests for them. Returns nothing if
/// some image or sampler is chosen as it runs.
std::optional<std::vector<ptx::Texture>> number_textures(llvm::Function& item);
/// Answers those requests in an entry, whose last `count` parameters are the textures.
void bind_textures(llvm::Function& entry, size_t count);

/// Replaces the reads with PTX's own instruction.
void select_texture_reads(llvm::Function& function);

}  // namespace cruller::jit
