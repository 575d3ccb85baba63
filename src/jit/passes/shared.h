// The passes that every back end starts with. docs/compiler.md describes each.
#pragma once

#include <array>

#include "jit/manager/pass.h"
#include "jit/passes/check_bounds.h"
#include "jit/passes/defined_values.h"
#include "jit/passes/device_enqueue.h"
#include "jit/passes/dialect.h"
#include "jit/passes/inline_all.h"
#include "jit/passes/lower_printf.h"
#include "jit/passes/opaque_types.h"
#include "jit/passes/safe_division.h"
#include "jit/variants/apply_facts.h"
#include "jit/variants/multiply_adds.h"

namespace cruller::jit {

/// Links the built-in functions that are called and not yet defined.
void link_library(Job& job);
/// Lowers halves (lower_half.h), and inlines the conversions that that calls.
void lower_and_inline_half(Job& job);

/// These run before a large program is cut into parts.
inline constexpr std::array whole_program_passes = {
    Pass{"empty-assembly", on_module<lower_empty_assembly>},
    Pass{"device-enqueue", on_module<lower_device_enqueue>},
    Pass{"unreachable", on_module<drop_unreachable_functions>},
    Pass{"blocks", on_module<lower_blocks>},
    Pass{"printf", on_module<lower_printf>},
};

inline constexpr std::array language_passes = {
    Pass{"c-maths", on_module<lower_c_maths>},
    Pass{"whole-structs", on_module<split_whole_structs>},
    Pass{"define-values", on_module<define_values>},
    Pass{"wide-integers", on_module<lower_wide_integers>},
    Pass{"safe-division", on_module<make_division_safe>},
    Pass{"link", on_module<link_library>},
    Pass{"freeze-conversions", on_module<freeze_conversions>},
    Pass{"opaque-types", on_module<lower_opaque_types>},
    Pass{"inline", on_module<inline_all>},
    Pass{"half", on_module<lower_and_inline_half>},
    Pass{"multiply-adds", on_module<settle_multiply_adds>},
    Pass{"facts", on_kernels<apply_facts>},
    Pass{"check-bounds", on_module<check_bounds>},
};

inline constexpr std::array optimising_passes = {
    Pass{"llvm-simplify", on_every_function<simplify>},
    Pass{"llvm-loops", on_every_function<optimise_loops>}.optional(),
    Pass{"llvm-redundancy", on_every_function<remove_redundancy>}.optional().ending("optimised"),
};

}  // namespace cruller::jit
