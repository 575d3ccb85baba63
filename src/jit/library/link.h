#pragma once

#include <span>
#include <string_view>

namespace llvm {
class Module;
}

namespace cruller::jit {

/// The built-in functions, as they are embedded. They are the same for every processor that the compiler runs on.
std::string_view packed_library();

/// Defines each built-in function that the module calls, from the first layer of the library that has it. Throws
/// Error, naming the function, if no layer has it and it is not native.
void link_built_ins(llvm::Module& module, std::span<const std::string_view> layers,
                    bool (*is_native)(std::string_view base_name));

}  // namespace cruller::jit
