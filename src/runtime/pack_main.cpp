// pack-built-in FILE: compresses a built-in program where it lies, as a step of the build.
#include <cstdio>
#include <exception>

#include "common/files.h"
#include "common/limits.h"
#include "common/packing.h"

int main(int argc, char** argv) try {
  using namespace cruller;
  if (argc != 2) {
    std::fputs("usage: pack-built-in FILE\n", stderr);
    return 2;
  }
  replace_file(argv[1], pack(read_whole_file(argv[1], limits::unpacked_size)), less_umask(0666));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pack-built-in: %s\n", error.what());
  return 1;
}
