// An instruction's form is what is left of it without its registers' numbers, its constants and its surface:
//
//   form    = MNEMONIC "(" LANES ")" [" if"] [" sat"] [" flag"] operand* | message | MNEMONIC "(" LANES ")" [" if"]
//   operand = " " ["-"] ["abs"] ["null" | "acc" | "a0" | "flag" | "arf" | "indirect" | "#"] ":" TYPE ["<" region ">"]
//   region  = STRIDE | VERTICAL ";" WIDTH "," HORIZONTAL | "rows"
//   message = ("send" | "sends") "(" LANES ")" [" if"] " " SFID ("." TYPE " " DESCRIPTOR | " a0")
//             [" local" | " stateless"] [" +" SECOND_LENGTH] [" end"]
#pragma once

#include <set>
#include <span>
#include <string>

#include "sim/eu/instruction.h"

namespace cruller::sim {

std::string form_of(const Instruction& instruction);

/// Of the instructions up to the first that ends a thread, or up to the end if there are `several_kernels`. Those that
/// the simulator cannot decode are left out.
std::set<std::string> forms_in(std::span<const uint8_t> code, const Chip& chip, bool several_kernels);

}  // namespace cruller::sim
