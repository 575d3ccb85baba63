#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "sim/errata.h"
#include "sim/eu/instruction.h"
#include "sim/simulator.h"

namespace cruller::sim {
namespace {

std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

void read_number(const char* name, uint64_t& number) {
  const std::string_view text = variable(name);
  if (text.empty()) return;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error(name, " is '", text, "', not a whole number");
}

void read_fault(Conditions& conditions) {
  using enum Conditions::Sabotage;
  const std::string_view text = variable("CRULLER_SIM_FAULT");
  if (text.empty()) return;
  const size_t colon = std::min(text.find(':'), text.size());
  const std::string_view kind = text.substr(0, colon);
  conditions.sabotage = kind == "wrong" ? wrong : kind == "hang" ? hang : kind == "freeze" ? freeze : none;
  conditions.victim = colon < text.size() ? text.substr(colon + 1) : "mov";
  if (conditions.sabotage == none || !is_arithmetic_mnemonic(conditions.victim)) {
    throw Error("CRULLER_SIM_FAULT is '", text,
                "'; it takes wrong, hang or freeze, and after a colon an arithmetic opcode, such as wrong:lzd");
  }
}

}  // namespace

Conditions Conditions::from_environment() {
  Conditions conditions;
  read_number("CRULLER_SIM_SEED", conditions.seed);
  read_number("CRULLER_SIM_INSTRUCTION_NS", conditions.instruction_ns);
  read_fault(conditions);
  for (std::string_view rest = variable("CRULLER_SIM_WAIVE"); !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    const auto* found = std::ranges::find(errata, name, &ErratumFacts::name);
    if (found == std::end(errata))
      throw Error("CRULLER_SIM_WAIVE names '", name, "', which is no rule of the simulator's");
    conditions.waived |= 1U << (found - errata);
  }
  conditions.census_file = variable("CRULLER_SIM_CENSUS");
  return conditions;
}

}  // namespace cruller::sim
