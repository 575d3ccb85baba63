#include <algorithm>
#include <charconv>
#include <optional>

#include "common/error.h"
#include "gen/ir/text.h"

namespace cruller::gen {
namespace {

class LineParser {
 public:
  LineParser(std::string_view line, Program& program) : line_(line), rest_(line), program_(program) {}

  void run() {
    if (at_end()) return;
    if (!program_.generation) {
      program_.generation = find_generation(word());
      if (!program_.generation || !accept("simd")) fail();
      program_.lanes = number();
    } else if (accept("%")) {
      declaration();
    } else if (accept("L")) {
      if (number() != program_.blocks.size() || !accept(":")) fail();
      program_.blocks.push_back({.instructions = {}, .lanes_wait = accept("waits")});
    } else {
      if (program_.blocks.empty()) fail();
      program_.blocks.back().instructions.push_back(instruction());
    }
    if (!at_end()) fail();
  }

 private:
  [[noreturn]] void fail() const { throw Error("cannot parse '", rest_, "' in the line '", line_, "'"); }

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    return rest_.empty();
  }

  bool accept(std::string_view text) {
    if (at_end() || text.empty() || !rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view word(std::string_view ends = " ") {
    at_end();
    const std::string_view found = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(found.size());
    return found;
  }

  /// The longest of `names` that comes next.
  template <class Enumeration, size_t count>
  std::optional<Enumeration> accept_one(const std::array<std::string_view, count>& names) {
    at_end();
    const auto best = std::ranges::max_element(
        names, {}, [&](std::string_view name) { return rest_.starts_with(name) ? name.size() : 0; });
    return accept(*best) ? std::optional(static_cast<Enumeration>(best - names.begin())) : std::nullopt;
  }

  uint32_t number() {
    const int base = accept("0x") ? 16 : 10;
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error != std::errc()) fail();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  /// Its size is 0 until it is declared or mentioned.
  Register& register_numbered(uint32_t index) {
    if (program_.registers.size() <= index) program_.registers.resize(index + 1, {.group_size = 0});
    return program_.registers[index];
  }

  void declaration() {
    Register& shape = register_numbered(number());
    if (!accept("=")) fail();
    shape.group_size = number();
    if (accept("x")) shape.groups = number();
    if (accept("/")) shape.group_lanes = number();
    shape.varying = accept("varying");
    shape.merged = accept("merged");
    shape.origin = accept_one<Register::Origin>(origin_names).value_or(Register::Origin::computed);
    shape.spillable = shape.origin == Register::Origin::computed && !accept("fixed");
    if (shape.origin != Register::Origin::computed) shape.index = number();
  }

  Operand operand() {
    Operand result{.negate = accept("-"), .absolute = accept("abs")};
    result.file = accept_one<File>(file_names).value_or(File::immediate);
    if (result.is_register() || result.is_immediate() || result.file == File::architecture) result.value = number();
    if (accept("+")) result.offset = number();
    if (accept("<")) result.stride = number();
    const auto type = accept(">:") || accept(":") ? accept_one<Type>(type_names) : std::nullopt;
    if (!type) fail();
    result.type = *type;
    if (result.is_register() && register_numbered(result.value).group_size == 0) {
      register_numbered(result.value) = {
          .group_size = static_cast<uint16_t>(result.is_scalar() ? 4 : 4 * program_.lanes),
          .varying = !result.is_scalar()};
    }
    return result;
  }

  void mnemonic(Instruction& in) {
    const std::string_view name = word(" .");
    for (in.opcode = Opcode::mov; facts_of(in.opcode).name != name;
         in.opcode = static_cast<Opcode>(static_cast<int>(in.opcode) + 1)) {
      if (in.opcode == Opcode::end) fail();
    }
    while (accept(".")) {
      if (accept("sat")) {
        in.saturate = true;
      } else if (const auto function = accept_one<Math>(math_names)) {
        in.function = *function;
      } else if (const auto condition = accept_one<Condition>(condition_names)) {
        in.condition = *condition;
      } else {
        in.flag = accept("f") ? number() : (fail(), 0);
      }
    }
  }

  Instruction instruction() {
    Instruction in{.no_mask = accept("W ")};
    const bool inverted = accept("~");
    for (const uint8_t flag : {0, 1}) {
      if (!accept(concat("f", flag, " "))) continue;
      in.predicate = inverted ? Predicate::clear : Predicate::set;
      in.flag = flag;
    }
    mnemonic(in);
    in.lanes = number();
    if (in.is_flow()) in.effect = Effect::writes;
    for (size_t count = 0; !at_end();) {
      if (const auto effect = accept_one<Effect>(effect_names)) {
        in.effect = *effect;
      } else if (accept("message")) {
        for (uint8_t* field : {&in.message.function, &in.message.lanes, &in.message.second_length}) *field = number();
        for (uint32_t* field : {&in.message.descriptor, &in.message.high_slot_bits}) *field = number();
      } else if (accept("to L")) {
        in.target = number();
      } else if (accept("skip L")) {
        in.skip = number();
      } else {
        const Operand next = operand();
        const bool defines = accept(":=");
        in.defines |= defines;
        if (count == in.sources.size()) fail();
        (defines || accept("=") ? in.destination : in.sources[count++]) = next;
      }
    }
    return in;
  }

  std::string_view line_;
  std::string_view rest_;
  Program& program_;
};

}  // namespace

Program parse_program(std::string_view text) {
  Program program;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    LineParser(line, program).run();
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  if (!program.generation) throw Error("the text names no target");
  return program;
}

}  // namespace cruller::gen
