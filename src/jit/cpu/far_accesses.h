// Accesses in which neighbouring work-items are a whole row apart, as when each filters a row, or in a transposition.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>

namespace cruller::jit {

/// How many rows a packet may work on before their lines evict one another. Nothing if it has no such access.
std::optional<unsigned> most_rows_at_once(llvm::Function& region);

/// Marks those that are outside loops, for a region whose rows run in bands.
void mark_transposing_accesses(llvm::Function& region);
bool is_marked_as_transposing(const llvm::Instruction& access);

/// Unrolls the loops in which each work-item walks along its own row, so that its accesses can be merged into
/// vectors. Returns how many.
unsigned unroll_row_walks(llvm::Function& region);

}  // namespace cruller::jit
