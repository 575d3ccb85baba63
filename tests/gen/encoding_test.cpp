// Other people's assemblers and disassemblers judge the encoder.
#include <catch2/catch.hpp>
#include <iterator>
#include <regex>
#include <sstream>

#include "chips.h"
#include "sim/eu/instruction.h"
#include "sim/support.h"
#include "support/kernel_generator.h"
#include "support/process.h"

namespace cruller::test {
namespace {

std::string output_of(const std::vector<std::string>& command) {
  const Ended ended = run_program(command);
  INFO(command[0] << "\n" << ended.out.substr(0, 2000));
  CHECK_THAT(ended.err, Catch::Equals(""));
  REQUIRE(ended.status == 0);
  return ended.out;
}

/// One instruction a line, with each label as the number of the instruction that it marks, since compaction moves them.
std::vector<std::string> instructions_in(const std::string& listing) {
  std::vector<std::vector<std::string>> lines;
  std::map<std::string, size_t> labels;
  std::istringstream stream(listing);
  for (std::string line; std::getline(stream, line);) {
    std::ranges::replace_if(line, [](char c) { return c == '{' || c == '}' || c == ','; }, ' ');
    std::istringstream words(line.substr(0, line.find("//")));
    std::vector<std::string> kept{std::istream_iterator<std::string>(words), {}};
    std::erase(kept, "Compacted");
    if (kept.size() == 1 && kept[0].ends_with(':')) {
      labels[kept[0].substr(0, kept[0].size() - 1)] = lines.size();
    } else if (!kept.empty()) {
      lines.push_back(kept);
    }
  }
  std::vector<std::string> result;
  for (const auto& words : lines) {
    std::string& text = result.emplace_back();
    for (const std::string& word : words)
      text += (labels.contains(word) ? "@" + std::to_string(labels[word]) : word) + " ";
  }
  return result;
}

void check_same(const std::vector<std::string>& encoded, const std::vector<std::string>& meant) {
  REQUIRE(!meant.empty());
  const auto [ours, theirs] = std::ranges::mismatch(encoded, meant);
  CHECK((ours == encoded.end() ? "the end" : *ours) == (theirs == meant.end() ? "the end" : *theirs));
}

void check_encoding(const std::string& source, const std::string& target, const std::string& options) {
  const TempDir folder;
  const std::string platform = target == "gen7.5" ? "-p=7p5" : "-p=" + target.substr(3);
  const auto emitted = [&](const char* stage) {
    return folder.write(stage, output_of({build_dir() / "cruller-compiler", folder.write("k.cl", source), "--target",
                                          target, "--options", "-w -cl-std=CL3.0 " + options, "--emit", stage}));
  };
  const std::string assembled = folder.path() / "assembled";
  // -Wtypes is left off: it refuses multiplies that the manuals allow and that Intel's compiler emits.
  output_of({"/usr/bin/iga64", platform, "-a", "-Wregions", emitted("asm"), "-o", assembled});
  const auto meant = instructions_in(output_of({"/usr/bin/iga64", platform, "-d", assembled}));
  const auto encoded = instructions_in(output_of({"/usr/bin/iga64", platform, "-d", emitted("isa")}));
  check_same(encoded, meant);
}

/// Each instruction's predicate, opcode, lanes and general registers, in a form that both syntaxes give.
/// `intel-gen4disasm` predates the bit counts and the conversions of halves, which `iga64` checks for Haswell.
std::vector<std::string> outlines_in(const std::string& listing) {
  static const std::regex head(
      R"((?:\((?:W&)?([-~+]?)(f[01])[.0-9]*\))? *\b(mov|sel|and|or|xor|sh[lr]|asr|cmp|math|add|mul|rnd.|mach|lzd|mad|jmpi|if|endif|while|wait|send)\b[^(\n]*(?:\((\d+))?(.*))");
  static const std::regex general(R"(\b[rg](\d+))");
  std::vector<std::string> outlines;
  std::istringstream stream(listing);
  std::smatch found;
  for (std::string line; std::getline(stream, line);) {
    if (!std::regex_search(line, found, head)) continue;
    const std::string operands = found[5];
    std::string& outline =
        outlines.emplace_back((found[1] == "-" || found[1] == "~" ? "not " : "") + found.str(2) + " " + found.str(3));
    if (found[3] != "jmpi" && found[3] != "wait") outline += " (" + found.str(4) + ")";
    for (std::sregex_iterator at(operands.begin(), operands.end(), general), end; at != end; ++at)
      outline += " " + at->str(1);
  }
  return outlines;
}

/// `intel-gen4disasm` takes text, and no compact instructions, so the simulator's decoder expands those.
std::string as_dword_text(const std::string& code) {
  std::ostringstream text;
  for (size_t at = 0; at < code.size();) {
    const auto first = sim::load<uint64_t>(&code[at]);
    const bool compact = sim::bits(first, 29, 29);
    const sim::NativeBits native =
        compact ? sim::expand(first, sim::chips.back()) : sim::load<sim::NativeBits>(&code[at]);
    for (unsigned i = 0; i < 4; ++i) text << (i ? ", " : "{ ") << sim::hex(static_cast<uint32_t>(native >> 32 * i));
    text << " },\n";
    at += compact ? 8 : 16;
  }
  return text.str();
}

}  // namespace

TEST_CASE("intel-gen4disasm reads our Gen7 code as we meant it", "[encoding]") {
  const TempDir folder;
  for (const auto& file : std::filesystem::directory_iterator(source_dir() / "tests/gen/kernels")) {
    if (!runs_on(read_file(file), "gen7")) continue;
    INFO(file.path());
    const auto emitted = [&](const char* stage) {
      return output_of({build_dir() / "cruller-compiler", file.path(), "--target", "gen7", "--options",
                        "-w -cl-std=CL3.0", "--emit", stage});
    };
    const std::string listing =
        output_of({"/usr/bin/intel-gen4disasm", "-g", "7", folder.write("code", as_dword_text(emitted("isa")))});
    CHECK(occurrences(listing, "invalid") == occurrences(listing, "invalid opcode"));
    check_same(outlines_in(listing), outlines_in(emitted("asm")));
  }
}

// GENERATOR_COUNT adds more generated kernels.
TEST_CASE("Intel's disassembler reads our code as what Intel's assembler makes of our text", "[encoding]") {
  std::map<std::string, std::string> sources;
  for (const char* folder : {"tests/gen/kernels", "benchmarks/workloads"}) {
    for (const auto& file : std::filesystem::directory_iterator(source_dir() / folder))
      sources[file.path()] = read_file(file);
  }
  for (unsigned seed = 0; seed < setting_or("GENERATOR_COUNT", 6); ++seed)
    sources["seed " + std::to_string(seed)] = generate_kernel(seed).source();
  size_t turn = 0;
  for (const auto& [name, source] : sources) {
    for (const char* target : {"gen7.5", "gen8", "gen9"}) {
      if (!runs_on(source, target)) continue;
      INFO(name << " for " << target);
      check_encoding(source, target, turn++ % 4 == 0 ? "-cruller-lanes=8 -cruller-registers=24" : "");
    }
  }
}

}  // namespace cruller::test
