#pragma once

namespace cruller::jit {

/// SPIR's numbering, which every stage keeps.
enum AddressSpace : unsigned { private_space, global_space, constant_space, local_space, generic_space };

}  // namespace cruller::jit
