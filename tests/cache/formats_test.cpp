#include <sys/socket.h>

#include <catch2/catch.hpp>
#include <cstdlib>

#include "cache/bundle.h"
#include "cache/samples.h"
#include "common/packing.h"
#include "support/folders.h"

namespace cruller::test {
namespace {

std::string sample_bundle(const std::vector<int>& numbers) {
  std::vector<cache::Entry> entries(numbers.size());
  std::ranges::transform(numbers, entries.begin(), [](int number) { return sample_row(number, 40).entry; });
  return cache::write_bundle(entries);
}

/// Gives `read` seeded mutations of `sound`. It may return or throw Error; anything else fails the test.
/// FUZZ_ROUNDS asks for a longer run.
void fuzz(const std::string& sound, const std::function<void(const std::string&)>& read) {
  read(sound);
  const char* asked = std::getenv("FUZZ_ROUNDS");
  const long rounds = asked ? std::atol(asked) : 5000;
  std::mt19937 random(1);
  long refused = 0;
  for (long round = 0; round < rounds; ++round) {
    std::string bytes = sound;
    for (unsigned changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
      const size_t at = random() % bytes.size();
      const size_t span = 1 + random() % 8;
      switch (random() % 6) {
        case 0: bytes[at] ^= 1 << random() % 8; break;
        case 1: bytes.replace(at, span, span, '\xff'); break;
        case 2: bytes.replace(at, span, span, '\0'); break;
        case 3: bytes.erase(at, span); break;
        case 4: bytes.insert(at, sound, random() % sound.size(), span * 4); break;
        default: bytes.resize(at);
      }
    }
    try {
      read(bytes);
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > rounds / 4);
}

cache::Recipe sample_recipe() {
  cache::Recipe recipe{sample_request(1), {{"a.h", "#define A"}}, {}};
  recipe.request.headers = {{"b.h", "#define B"}};
  recipe.request.inputs = {"one", "two"};
  return recipe;
}

}  // namespace

TEST_CASE("a bundle is the same whatever order its entries came in, and quotes no source") {
  const std::string bytes = sample_bundle({1, 2, 3, 4, 5});
  CHECK(bytes == sample_bundle({5, 3, 1, 3, 2, 4}));
  const auto bundle = cache::Bundle::in_memory(bytes);
  for (int number = 1; number <= 5; ++number) {
    const cache::Entry entry = bundle.find(sample_key(number)).at(0);
    CHECK(code_of(entry) == sample_code(number, 40));
    CHECK(encode(entry.unpack_product()).find("secret") == std::string::npos);
  }
  CHECK(bundle.find(sample_key(6)).empty());
  CHECK(bytes.find("secret") == std::string::npos);
}

TEST_CASE("every changed byte of a bundle is noticed") {
  const std::string sound = sample_bundle({1, 2});
  for (size_t at = 0; at < sound.size(); ++at) {
    std::string bytes = sound;
    bytes[at] ^= 1;
    CAPTURE(at);
    REQUIRE_THROWS_AS(cache::Bundle::in_memory(bytes).entries(), Error);
  }
}

TEST_CASE("files of a later version, or another kind, are refused by name") {
  std::string bundle = sample_bundle({1});
  std::string record = cache::write_record(sample_recipe());
  CHECK_THROWS_WITH(cache::Bundle::in_memory(record, "x"), "x is not a Cruller bundle");
  CHECK_THROWS_WITH(cache::read_recording(record + record.substr(0, 30), "x"),
                    Catch::Contains("record 2 of x: it is cut short"));
  bundle[8] = 2;
  record[8] = 3;
  CHECK_THROWS_WITH(cache::Bundle::in_memory(bundle), Catch::Contains("format version 2"));
  CHECK_THROWS_WITH(cache::read_recording(record, "x"), Catch::Contains("format version 3"));
}

TEST_CASE("a frame that claims a huge content is refused before it is unpacked") {
  const std::string frame = concat("\x28\xb5\x2f\xfd\xe0", encode(uint64_t{1} << 40));  // RFC 8878, 3.1.1.1.
  CHECK_THROWS_WITH(unpack(frame, "it"), Catch::Contains("the limit is 256 MiB"));
}

TEST_CASE("fuzzed bundles give the right code or none", "[fuzz]") {
  fuzz(sample_bundle({1, 2, 3}), [](const std::string& bytes) {
    const auto bundle = cache::Bundle::in_memory(bytes);
    for (const cache::Entry& entry : bundle.find(sample_key(2))) REQUIRE(code_of(entry) == sample_code(2, 40));
    bundle.entries();
  });
}

// A checksum would stop nearly every mutation at the door, so these are sealed after they are changed.
TEST_CASE("fuzzed entries and recordings are read or refused", "[fuzz]") {
  fuzz(encode(sample_row(1, 40).entry),
       [](const std::string& bytes) { cache::check_entry(cache::read_entry(seal(bytes))); });
  fuzz(encode(sample_recipe()), [](const std::string& bytes) { cache::read_recipe(seal(pack(bytes))); });
  fuzz(cache::write_record(sample_recipe()), [](const std::string& bytes) { cache::read_recording(bytes, "it"); });
}

TEST_CASE("fuzzed program binaries are read or refused", "[fuzz]") {
  ProgramBinary binary;
  binary.printf_strings = {"%d"};
  KernelInfo& kernel = binary.kernels.emplace_back();
  kernel.arg_block_size = 8;
  kernel.args.emplace_back().size = 4;
  const std::string head = write_program_binary(binary).substr(0, 12);
  fuzz(encode(binary), [&](const std::string& bytes) {
    for (const KernelInfo& read : read_program_binary(head + seal(bytes)).kernels) {
      for (const KernelArg& arg : read.args) REQUIRE(uint64_t{arg.offset} + arg.size <= read.arg_block_size);
    }
  });
}

TEST_CASE("fuzzed conversations are followed or refused", "[fuzz]") {
  const auto framed = []<class T>(const T& message) { return wire::frame(T::tag, encode(message)); };
  wire::Response response;
  response.log = "log";
  const std::string sound = framed(wire::Hello{}) + framed(sample_recipe().request) + framed(wire::FileAnswer{"text"}) +
                            framed(wire::FileQuery{"a.h"}) + framed(response);
  fuzz(sound, [](const std::string& bytes) {
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    const Descriptor other(ends[1]);
    write_all(other.get(), bytes);
    shutdown(other.get(), SHUT_WR);
    wire::Channel channel{Descriptor(ends[0])};
    channel.receive().as<wire::Hello>();
    channel.receive().as<wire::Request>();
    channel.ask_for_file("b.h");
    channel.await_response([](const std::string& path) { return path; });
  });
}

}  // namespace cruller::test
