#include "runtime/variants/policy.h"

#include <CL/cl.h>

#include <catch2/catch.hpp>

#include "common/facts.h"

namespace cruller::test {
namespace {

constexpr uint64_t second = 1'000'000'000;
using Verdict = variants::Trial::Verdict;

variants::History history_of(std::initializer_list<uint64_t> values) {
  variants::History history;
  for (const uint64_t value : values) history.see(value, 0);
  return history;
}

/// The verdict, and how many launches did without the variant.
std::pair<Verdict, int> try_out(double variant_time, double earlier_time = 1) {
  variants::Trial trial;
  trial.note_earlier(earlier_time);
  int rivals = 0;
  for (int launch = 0; launch < 200; ++launch) {
    const bool is_rival = trial.is_rivals_turn();
    rivals += is_rival;
    const double noise = launch % 3 == 0 ? 5 : 0;
    if (const Verdict verdict = trial.note(is_rival, noise + (is_rival ? 1 : variant_time)); verdict != Verdict::open)
      return {verdict, rivals};
  }
  return {Verdict::open, rivals};
}

}  // namespace

TEST_CASE("a value is steady if it stays, goes round a few values, or comes to rest") {
  CHECK(history_of({7, 7, 7}).is_steady(false, 0));
  CHECK(history_of({1920, 960, 960, 1920}).is_steady(true, 0));
  CHECK(!history_of({1920, 960, 960, 1920}).is_steady(false, 0));
  CHECK(!history_of({0, 0, 0, 1, 1, 1}).is_steady(true, second));
  CHECK(!history_of({1, 2, 3, 4, 5, 1}).is_steady(true, 0));

  variants::History slider = history_of({1, 2, 3, 4, 5, 6});
  CHECK(slider.is_steady(true, 3 * second));
  CHECK(!slider.is_steady(false, 3 * second));
  slider.see(7, 3 * second);
  CHECK(!slider.is_steady(true, 6 * second));
  CHECK(slider.is_steady(true, 8 * second));
}

TEST_CASE("a variant is kept only if it is faster, and a clear gain costs no slow launch") {
  CHECK(try_out(0.3) == std::pair(Verdict::keep, 0));
  CHECK(try_out(0.9).first == Verdict::keep);
  CHECK(try_out(0.9, 0.5).first == Verdict::keep);  // The machine has become busy.
  CHECK(try_out(1).first == Verdict::drop);
  CHECK(try_out(3).first == Verdict::drop);
}

TEST_CASE("facts survive their text, and nonsense in it is named") {
  KernelInfo kernel;
  kernel.name = "k";
  kernel.args = {{.size = 2, .type_name = {}, .base_type_name = "short", .name = "n"},
                 {.size = 8, .type_name = {}, .base_type_name = "float2", .name = ""},
                 {.kind = ArgKind::image, .size = 8, .type_name = {}, .base_type_name = {}, .name = "in"}};
  const std::string text = "k,n=-3,#1+4=0x3f800000,in=RG/UNORM_INT16,.global1=1080,.group=16x8x1,.apart,.aligned";
  const std::vector<Fact> facts = parse_facts(kernel, text);
  CHECK(facts.at(0).value == 0xfffd);
  CHECK(facts.at(2).value == format_value(CL_RG, CL_UNORM_INT16));
  CHECK(write_facts(kernel, facts) == text);
  for (const std::string bad : {"m=1", "n=65536", "n=", "n+1=0", "#1+8=0", "in=RG", ".global3=1", ".group=0", ".odd"})
    CHECK_THROWS_WITH(parse_facts(kernel, "k," + bad), Catch::Contains("cannot fix '" + bad + "'"));
}

}  // namespace cruller::test
