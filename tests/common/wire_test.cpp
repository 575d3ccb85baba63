#include "common/wire.h"

#include <catch2/catch.hpp>

namespace cruller::wire {

using namespace std::string_literals;

// These bytes are from the grammar in wire.h. Hosts of every release send and expect them.
TEST_CASE("the messages of version 1 keep their bytes") {
  const auto framed = [](const auto& message) { return frame(message.tag, encode(message)); };
  CHECK(framed(Hello{1, "ab"}) == "\12\0\0\0\1\1\0\0\0\2\0\0\0ab"s);
  CHECK(framed(Request{Action::link, Language::spirv, "t", "o", "s", {{"h", "x"}}, {"i"}, "e", "n"}) ==
        "\62\0\0\0\2\2\1\1\0\0\0t\1\0\0\0o\1\0\0\0s\1\0\0\0\1\0\0\0h\1\0\0\0x\1\0\0\0\1\0\0\0i\1\0\0\0e\1\0\0\0n"s);
  CHECK(framed(FileQuery{"p"}) == "\5\0\0\0\3\1\0\0\0p"s);
  CHECK(framed(FileAnswer{"x"}) == "\6\0\0\0\4\1\1\0\0\0x"s);
  CHECK(framed(FileAnswer{}) == "\1\0\0\0\4\0"s);
  CHECK(framed(Response{true, false, true, "l", "b", "e"}) == "\22\0\0\0\5\1\0\1\1\0\0\0l\1\0\0\0b\1\0\0\0e"s);
}

}  // namespace cruller::wire
