#include <catch2/catch.hpp>

#include "support/process.h"

namespace cruller::test {

TEST_CASE("An include that goes against the layers is refused") {
  const auto [file, include, is_allowed] = GENERATE(table<std::string, std::string, bool>({
      {"jit/cpu/transform/new.cpp", "\"jit/ir/notes.h\"", true},
      {"jit/cpu/transform/new.cpp", "\"jit/cpu/emit/driver.h\"", false},
      {"jit/ptx/new.cpp", "\"jit/pipeline/pipeline.h\"", false},
      {"jit/library/new.h", "\"../passes/shared.h\"", false},
      {"sim/eu/new.cpp", "\"gen/ir/ir.h\"", false},
      {"runtime/new.cpp", "<llvm/IR/Module.h>", false},
      {"elsewhere/new.cpp", "<vector>", false},
  }));
  const TempDir root;
  root.write("docs/architecture.md", read_file(source_dir() / "docs/architecture.md"));
  root.write("src/" + file, "#include " + include + "\n");
  const Ended ended = run_program({source_dir() / "scripts/check-layers", root.path()});
  INFO(file << " includes " << include << ": " << ended.err);
  CHECK((ended.status == 0) == is_allowed);
  CHECK(occurrences(ended.err, file) == (is_allowed ? 0 : 1));
}

}  // namespace cruller::test
