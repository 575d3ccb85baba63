// Entries that need no compiler. The code of number N is a known function of N, so that a wrong one shows.
#pragma once

#include <optional>
#include <random>

#include "cache/recipe.h"
#include "cache/store.h"
#include "common/program_binary.h"

namespace cruller::test {

inline wire::Request sample_request(int number) {
  wire::Request request;
  request.target = "x86-64-v2";
  request.source = concat("// secret source ", number);
  return request;
}

inline std::string sample_code(int number, size_t size) {
  std::minstd_rand random(number + 1);
  std::string code(size, '\0');
  for (char& byte : code) byte = static_cast<char>(random() >> 8);
  return code;
}

inline cache::Row sample_row(int number, size_t size = 3000, const std::string& compiler = "one") {
  ProgramBinary binary;
  binary.target = "x86-64-v2";
  binary.code = sample_code(number, size);
  binary.kernels.emplace_back().name = "run";
  wire::Response response;
  response.log = "warning: on secret source";
  response.binary = write_program_binary(binary);
  cache::Row row;
  row.entry = cache::make_entry(sample_request(number), response, {{"absent.h", std::nullopt}}, compiler);
  row.recipe = cache::write_recipe({sample_request(number), {}, {}});
  return row;
}

inline Digest sample_key(int number) { return cache::keys_of(sample_request(number)).request; }

inline std::string code_of(const cache::Entry& entry) {
  return read_program_binary(entry.unpack_product().binary).code;
}

inline void add_sample(const cache::Store& store, int number, size_t size = 3000,
                       uint64_t limit = cache::default_size_limit) {
  const cache::Row row = sample_row(number, size);
  store.add({&row, 1}, limit);
}

/// The code that a build of the sample would be given.
inline std::optional<std::string> served_code(const cache::Store& store, int number) {
  for (const cache::Row& row : store.find(sample_key(number))) {
    if (row.damage.empty()) return code_of(row.entry);
  }
  return std::nullopt;
}

inline constexpr std::chrono::milliseconds long_patience{60'000};

}  // namespace cruller::test
