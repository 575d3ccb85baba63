#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Adds up the differences of bytes in 16 bits, and widens their sum once. A lane's own difference is
/// added with `uabal`.
void shorten_difference_sums(llvm::Function& function);

/// Makes `udot` or `sdot` of a sum of the products of each lane's four bytes with another four.
void use_dot_products(llvm::Function& function);

}  // namespace cruller::jit
