#include "gen/passes/passes.h"

#include <catch2/catch.hpp>
#include <functional>

#include "gen/encode/encode.h"
#include "gen/ir/text.h"

namespace cruller::gen {
namespace {

const std::string given = "%0 = 32 header 0\n%1 = 4 input 0\n";

/// The expected text goes through the parser too, so that its layout is free.
void check_pass(const std::function<void(Program&)>& pass, const std::string& before, const std::string& after,
                const std::string& head = "gen9 simd 16\n") {
  Program program = parse_program(head + given + before);
  validate(program);
  pass(program);
  validate(program);
  CHECK(to_text(program) == to_text(parse_program(head + given + after)));
}

void check_unchanged(const std::function<void(Program&)>& pass, const std::string& text) {
  check_pass(pass, text, text);
}

std::string assembly_of(const std::string& head, const std::string& text) {
  Program program = parse_program(head + given + text);
  KernelCode code;
  place_payload(program, 0, code);
  REQUIRE(allocate(program, register_count).empty());
  split(program);
  validate(program);
  return to_assembly(program);
}

}  // namespace

TEST_CASE("The machine IR's text survives a round trip") {
  const std::string text = R"(gen8 simd 32
%0 = 32 header 0
%1 = 128 x 2 / 16 varying merged
L0: waits
  W mov 1 %2<0>:ud := %0+4<0>:ud
  cmp.lt.f0 32 null<4>:f = -abs%2<0>:f 0x3f800000:f
  ~f0 math.fdiv.sat 32 %1+64<4>:f := %2<0>:f 7:f
  send 32 %1<4>:ud writes message 12 16 0 0x8025e00 0
  f0 goto 32 to L1 skip L1
L1:
)";
  CHECK(to_text(parse_program(text)) == text);
  CHECK_THROWS_WITH(parse_program("gen9 simd 8\nL0:\n  frob 8"), Catch::Contains("frob"));
}

TEST_CASE("Dead code goes, but a compare whose flag is read stays") {
  check_pass(remove_dead_code, R"(L0:
    add 16 %2<4>:d := %1<0>:d 1:d
    cmp.lt.f0 16 %3<4>:d := %1<0>:d 2:d
    cmp.gt.f0 16 %4<4>:d := %1<0>:d 3:d
    f0 while 16 to L0)",
             R"(L0:
    cmp.gt.f0 16 null<4>:d = %1<0>:d 3:d
    f0 while 16 to L0)");
}

TEST_CASE("Comparisons are folded") {
  const std::string start = "L0:\n mov 16 %2<4>:d := %1<0>:d\n";
  const std::string compare = "cmp.lt.f0 16 null<4>:d = %2<4>:d 5:d\n";
  const std::string choose = "f0 sel 16 %3<4>:d := %2<4>:d 1:d\n";
  SECTION("into an earlier one") {
    check_pass(fold_instructions, start + compare + choose + compare + choose, start + compare + choose + choose);
  }
  SECTION("but not past a write of what they compare") {
    check_unchanged(fold_instructions, start + compare + choose + "add 16 %2<4>:d = %2<4>:d 1:d\n" + compare + choose);
  }
  SECTION("into the instruction that computes the value") {
    check_pass(fold_instructions,
               "L0:\n and 16 %2<4>:d := %1<0>:d 1:d\n cmp.eq.f0 16 null<4>:d = %2<4>:d 0:d\n" + choose,
               "L0:\n and.eq.f0 16 %2<4>:d := %1<0>:d 1:d\n" + choose);
  }
}

TEST_CASE("A loop's counter and its phi share a register") {
  Program program = parse_program("gen9 simd 16\n" + given + R"(L0:
    mov 16 %2<4>:ud := 0:ud
  L1:
    mov 16 %3<4>:ud := %2<4>:ud
    add 16 %4<4>:d := %3<4>:d 1:d
    cmp.lt.f0 16 null<4>:d = %4<4>:d %1<0>:d
    mov 16 %2<4>:ud := %4<4>:ud
    f0 while 16 to L1)");
  coalesce(program);
  REQUIRE(program.blocks[1].instructions.size() == 3);
  const Instruction& add = program.blocks[1].instructions[0];
  CHECK(add.destination == add.sources[0]);
  CHECK(add.destination.value == program.blocks[0].instructions[0].destination.value);
}

TEST_CASE("A scalar is not overwritten while lanes that wait still need it") {
  check_unchanged(coalesce, R"(L0: waits
    W add 1 %2<0>:d := %1<0>:d 1:d
    cmp.lt.f0 16 null<4>:d = %1<0>:d 0:d
    f0 goto 16 to L2 skip L2
  L1: waits
    W mov 1 %3<0>:ud := %2<0>:ud
    W add 1 %3<0>:d := %3<0>:d 1:d
    goto 16 to L3 skip L2
  L2:
    mov 16 %4<4>:ud := %2<0>:ud
  L3:)");
}

TEST_CASE("A read starts before unrelated arithmetic, but not before a write") {
  const std::string address = "L0:\n mov 16 %2<4>:ud := %1<0>:ud\n";
  const std::string sum = "add 16 %3<4>:d := %2<4>:d 1:d\n";
  const std::string read = "send 16 %4<4>:ud := %2<4>:ud reads message 12 16 0 0x4205e00 0\n";
  const std::string write = "sends 16 %2<4>:ud %3<4>:ud writes message 12 16 2 0x4025e00 0\n";
  const auto eagerly = [](Program& program) { schedule(program, Order::hide_latency, 32); };
  check_pass(eagerly, address + sum + read, address + read + sum);
  check_unchanged(eagerly, address + sum + write + read);
}

TEST_CASE("A spilled register that lanes write at different times is loaded before each write") {
  const auto messages_after_spilling = [](const std::string& declaration) {
    Program program = parse_program("gen9 simd 8\n" + given + declaration + "\nL0:\n mov 8 %2<4>:ud := %1<0>:ud");
    spill(program, {2});
    CHECK(program.spill_size == 32);
    return std::ranges::count_if(program.blocks[0].instructions, &Instruction::is_send);
  };
  CHECK(messages_after_spilling("%2 = 32 varying") == 1);
  CHECK(messages_after_spilling("%2 = 32 varying merged") == 2);
}

TEST_CASE("Instructions are split as far as each generation needs") {
  const std::string mad = "L0:\n mad 16 %2<4>:f := %1<0>:f %1<0>:f %1<0>:f";
  CHECK_THAT(assembly_of("gen9 simd 16\n", mad), Catch::Contains("mad (16|M0)"));
  CHECK_THAT(assembly_of("gen7 simd 16\n", mad), Catch::Contains("mad (8|M0)") && Catch::Contains("mad (8|M8)"));
  CHECK_THAT(assembly_of("gen9 simd 32\n", "L0:\n math.iqot 32 %2<4>:d := %1<0>:d %1<0>:d"),
             Catch::Contains("(8|M24)"));
}

TEST_CASE("The validator refuses what Intel's assembler lets through") {
  const auto [instruction, reason] = GENERATE(table<std::string, std::string>({
      {"mov 16 r+16<4>:d = r<0>:d", "more than two registers"},
      {"mov 8 r+64<2>:w = r<4>:d", "narrowing destination"},
      {"add 8 r+64<4>:f = r<4>:f r<4>:d", "mix integers and floats"},
      {"mov 8 r+64<4>:d = r+8<4>:d", "crosses a register's end"},
      {"add 8 r+64<4>:d = 1:d r<4>:d", "immediate"},
      {"mul 8 r+64<4>:d = r<4>:d r<4>:d", "multiplier"},
      {"send 8 r+4064<4>:ud message 12 8 0 0x4000000 0", "whole registers"},
      {"f0 mov 8 r+64<4>:d = 1:d", "flag"},
  }));
  CHECK_THROWS_WITH(validate(parse_program("gen9 simd 16\nL0:\n" + instruction)), Catch::Contains(reason));
}

}  // namespace cruller::gen
