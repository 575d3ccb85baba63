#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cruller {

/// Makes `value` the default of a SPIR-V module's specialization constant. Throws ClError if it has none with this
/// id, or of this size.
void specialise_spirv(std::string& module, uint32_t id, std::string_view value);

}  // namespace cruller
