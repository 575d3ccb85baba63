#include "common/program_binary.h"

#include <catch2/catch.hpp>

#include "common/error.h"

namespace cruller {
namespace {

ProgramBinary sample_binary() {
  ProgramBinary binary;
  binary.target = "x86-64-v2";
  binary.code = std::string("\0code", 5);
  KernelInfo& kernel = binary.kernels.emplace_back();
  kernel.name = "blur";
  kernel.arg_block_size = 8;
  KernelArg& arg = kernel.args.emplace_back();
  arg.kind = ArgKind::global;
  arg.size = 8;
  arg.name = "pixels";
  return binary;
}

TEST_CASE("a program binary survives a round trip") {
  const ProgramBinary read = read_program_binary(write_program_binary(sample_binary()));
  CHECK(read.target == "x86-64-v2");
  CHECK(read.code == std::string("\0code", 5));
  CHECK(read.kernels.at(0).args.at(0).name == "pixels");
}

TEST_CASE("every cut and every flipped byte of a program binary is refused") {
  const std::string bytes = write_program_binary(sample_binary());
  for (size_t i = 0; i < bytes.size(); ++i) {
    CHECK_THROWS_AS(read_program_binary(bytes.substr(0, i)), Error);
    std::string flipped = bytes;
    flipped[i] ^= 0x10;
    CHECK_THROWS_AS(read_program_binary(flipped), Error);
  }
}

TEST_CASE("an argument outside the argument block is refused") {
  ProgramBinary binary = sample_binary();
  binary.kernels[0].args[0].offset = 1;
  CHECK_THROWS_WITH(read_program_binary(write_program_binary(binary)), Catch::Contains("blur"));
}

}  // namespace
}  // namespace cruller
