// Accesses in which neighbouring work-items are a whole row apart, as when each filters a row, or in a transposition.
#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// Notes whether it has any, and if so how many lanes the caches can serve; and whether it is best run by columns.
void survey_rows(llvm::Function& item);

/// Marks those that are outside loops, for a region whose rows run in bands.
void mark_transposing_accesses(llvm::Function& region);

/// Unrolls the loops in which each work-item walks along its own row, so that its accesses can be merged into
/// vectors. Returns how many.
unsigned unroll_row_walks(llvm::Function& region);

}  // namespace cruller::jit
