// The wire protocol between a runtime and a compiler, on a Unix stream socket. One connection is one compile:
//
//   compiler:  Hello            FileQuery             ...  Response
//   runtime:          Request              FileAnswer ...
//
//   message = size:u32 tag:u8 body      `size` counts the body, which is encoded as common/serial.h says.
//
// Hosts are linked statically and outlive upgrades of the compiler, which speaks first. So Hello never changes, and a
// Request always gets a program binary of version 1. A runtime asks for more with a stage or an action that an earlier
// compiler does not know, and so passes over or refuses.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/build_options.h"
#include "common/files.h"
#include "common/serial.h"

namespace cruller::wire {

inline constexpr uint32_t version = 1;
/// Where `cruller-compiler --worker` finds its socket.
inline constexpr int worker_descriptor = 3;

enum class Tag : uint8_t { hello = 1, request, file_query, file_answer, response };

/// What a program is made from. Bitcode is LLVM's, for spir64.
enum class Language : uint8_t { opencl_c, spirv, bitcode };
inline constexpr std::string_view spirv_magic = "\x03\x02\x23\x07";
/// LLVM's assembly has no magic number, so it goes by the name's ending.
Language language_of_file(std::string_view path, std::string_view content);

/// Two stages: the names of the target's passes, and, with one of those names after it, the IR that that pass leaves.
inline constexpr std::string_view passes_stage = "passes", after_pass = "after ";
/// The stage that is a program's seed (common/seed.h). It is empty if the program has none.
inline constexpr std::string_view seed_stage = "seed";

/// What a service emits for this, with no compile, is its encoded counts (fleet/counts.h).
inline constexpr std::string_view counts_stage = "counts";

struct Hello {
  static constexpr Tag tag = Tag::hello;
  uint32_t protocol = version;
  std::string compiler;  ///< Its ELF build id, in hexadecimal.

  void fields(auto& f) { f(protocol, compiler); }
};

struct NamedText {
  std::string name;
  std::string text;

  void fields(auto& f) { f(name, text); }
};

/// For Action::specialise, `source` is a Seed's id, the one input is its `ir`, and the last option gives the facts.
struct Request {
  static constexpr Tag tag = Tag::request;
  Action action = Action::build;
  Language language = Language::opencl_c;
  std::string target;
  std::string options;
  std::string source;
  std::vector<NamedText> headers;   ///< clCompileProgram's, which hide files of the same names.
  std::vector<std::string> inputs;  ///< The bitcode that Action::link joins.
  std::string emit;                 ///< A stage to show, or nothing.
  std::string source_name;          ///< For messages, or nothing.

  void fields(auto& f) { f(action, language, target, options, source, headers, inputs, emit, source_name); }
};

struct FileQuery {
  static constexpr Tag tag = Tag::file_query;
  std::string path;

  void fields(auto& f) { f(path); }
};

struct FileAnswer {
  static constexpr Tag tag = Tag::file_answer;
  std::optional<std::string> text;

  void fields(auto& f) { f(text); }
};

struct Response {
  static constexpr Tag tag = Tag::response;
  bool ok = false;
  bool cacheable = false;         ///< False if the program read the clock, as through `__TIME__`.
  bool optional_headers = false;  ///< `__has_include` found a file.
  std::string log;
  std::string binary;  ///< As common/program_binary.h says.
  std::string emitted;

  void fields(auto& f) { f(ok, cacheable, optional_headers, log, binary, emitted); }
};

/// Gives the content of a header, or nothing if there is no such file.
using FileSource = std::function<std::optional<std::string>(const std::string& path)>;

struct Message {
  Tag tag;
  std::string body;

  template <class T>
  T as() const {
    if (tag != T::tag) throw Error("message ", static_cast<int>(tag), " came out of turn");
    return decode<T>(body, "a message");
  }
};

/// A message with its size and tag.
std::string frame(Tag tag, std::string_view body);

struct Closed : Error {
  using Error::Error;
};
struct TimedOut : Error {
  using Error::Error;
};

/// Throws Closed if the other end has gone, TimedOut at the deadline, and Error on a malformed message.
class Channel {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  void set_time_limit(Clock::duration limit) { deadline_ = Clock::now() + limit; }
  int descriptor() const { return socket_.get(); }

  template <class T>
  void send(const T& message) {
    send_bytes(frame(T::tag, encode(message)));
  }
  Message receive();

  /// The compiler's side: asks for one file.
  std::optional<std::string> ask_for_file(const std::string& path);
  /// The runtime's side, once it has sent its request: answers queries until the response comes.
  Response await_response(const FileSource& files);

 private:
  void send_bytes(std::string_view bytes);
  std::string receive_bytes(size_t size);
  void wait_until(short event);

  Descriptor socket_;
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace cruller::wire
