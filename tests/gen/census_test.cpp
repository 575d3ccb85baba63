#include <catch2/catch.hpp>
#include <regex>

#include "chips.h"
#include "common/text.h"
#include "sim/errata.h"
#include "sim/eu/forms.h"
#include "support/process.h"

namespace cruller::test {
namespace {

using Forms = std::set<std::string>;

Forms forms_of_test_kernels(const sim::Chip& chip, const std::string& target) {
  Forms forms;
  for (const char* folder : {"tests/gen/kernels", "benchmarks/workloads"}) {
    for (const auto& file : std::filesystem::directory_iterator(source_dir() / folder)) {
      const std::string source = read_file(file);
      if (!runs_on(source, target.c_str())) continue;
      std::smatch options;
      std::regex_search(source, options, std::regex("// options: (.*)"));
      const Ended ended = run_program({build_dir() / "cruller-compiler", file.path(), "--target", target, "--options",
                                       options.str(1) + " ", "--emit", "isa"});
      REQUIRE(ended.status == 0);
      forms.merge(sim::forms_in({reinterpret_cast<const uint8_t*>(ended.out.data()), ended.out.size()}, chip, true));
    }
  }
  return forms;
}

Forms forms_of_check(const std::string& chip) {
  const TempDir folder;
  const std::string census = folder.write("census", "");
  run_program({build_dir() / "cruller-gen-check"},
              {.environment = {{"CRULLER_DEVICE", "sim:" + chip}, {"CRULLER_SIM_CENSUS", census}}, .folder = {}});
  const std::vector<std::string> lines = split(read_file(census), '\n');
  return {lines.begin(), lines.end()};
}

std::regex allowed_forms(const std::string& target) {
  std::vector<std::string> patterns;
  for (const std::string& line : split(read_file(source_dir() / "tests/gen/census.txt"), '\n')) {
    const size_t first = line.find(" | ");
    if (line[0] != '#' && std::ranges::count(split(line.substr(0, first), ' '), target.substr(3)))
      patterns.emplace_back(trim(line.substr(first + 3, line.rfind(" | ") - first - 3)));
  }
  std::string all = join(patterns, "|");
  for (const auto& [name, meaning] :
       {std::pair{"MOD", "-?(abs)?"}, {"UINT", "#?:u[bwd]"}, {"INT", "#?:u?[bwd]"}, {"DF", ":df"}, {"F", "#?:f"}})
    all = std::regex_replace(all, std::regex(name), meaning);
  return std::regex(all);
}

/// The opcode, or a message's unit and type.
std::string kind_of_form(const std::string& form) {
  if (!form.starts_with("send")) return form.substr(0, form.find('('));
  const std::vector<std::string> words = split(form, ' ');
  return "message " + words[words[1] == "if" ? 2 : 1];
}

}  // namespace

TEST_CASE("Each form that we emit has evidence, and the check runs each opcode and kind of message", "[census]") {
  const auto [chip, target] =
      GENERATE(table<std::string, std::string>({{"ivb", "gen7"}, {"hsw", "gen7.5"}, {"bdw", "gen8"}, {"skl", "gen9"}}));
  Forms forms = forms_of_check(chip);
  Forms checked;
  for (const std::string& form : forms) checked.insert(kind_of_form(form));
  forms.merge(forms_of_test_kernels(*sim::find_chip(chip), target));

  const std::regex allowed = allowed_forms(target);
  const std::regex shape(R"(\(\d+\)( if)?|<[0124]>)");
  Forms without_evidence;
  Forms unchecked;
  for (const std::string& form : forms) {
    if (!std::regex_match(std::regex_replace(form, shape, ""), allowed)) without_evidence.insert(form);
    if (!checked.contains(kind_of_form(form))) unchecked.insert(kind_of_form(form));
  }
  CAPTURE(target, without_evidence, unchecked);
  CHECK(forms.size() > 500);
  CHECK(without_evidence.empty());
  CHECK(unchecked.empty());
}

TEST_CASE("The manual lists each of the simulator's workarounds") {
  const std::string manual = read_file(source_dir() / "docs/gen.md");
  for (const sim::ErratumFacts& facts : sim::errata) {
    CAPTURE(facts.name);
    CHECK(occurrences(manual, concat("\n| `", facts.name, "` |")) == 1);
  }
}

}  // namespace cruller::test
