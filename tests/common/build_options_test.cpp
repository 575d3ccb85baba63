#include "common/build_options.h"

#include <catch2/catch.hpp>

namespace cruller {

TEST_CASE("options are split as people write them, and survive being written again") {
  const std::pair<const char*, std::vector<std::string>> cases[] = {
      {"  -D A=3\t-DB=4\n-cl-mad-enable ", {"-DA=3", "-DB=4", "-cl-mad-enable"}},
      {R"(-I "my kernels" -I my\ other -I 'a third')", {"-Imy kernels", "-Imy other", "-Ia third"}},
      {R"(-D V="3 + 4" -DS=\"text\")", {"-DV=3 + 4", "-DS=\"text\""}},
      {"-DC='a' -I Zoe's", {"-DC='a'", "-IZoe's"}},
  };
  for (const auto& [text, words] : cases) {
    const BuildOptions options = parse_build_options(text, Action::build);
    CHECK(options.words == words);
    CHECK(parse_build_options(options.text(), Action::build).words == words);
  }
}

TEST_CASE("a bad option is named") {
  for (const char* text : {"-cl-no-such-thing", "-cl-std=CL9.9", "-create-library", "-D", "-cruller-lanes=many"}) {
    CHECK_THROWS_WITH(parse_build_options(text, Action::build), Catch::Contains(text));
  }
  CHECK_THROWS_WITH(parse_build_options("-DA", Action::link), Catch::Contains("not for clLinkProgram"));
  CHECK_THROWS_WITH(parse_build_options("-I \"open", Action::build), Catch::Contains("inside a quotation"));
}

}  // namespace cruller
