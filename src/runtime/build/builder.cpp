#include "runtime/build/builder.h"

#include "common/facts.h"
#include "common/limits.h"
#include "runtime/build/dumps.h"
#include "runtime/build/job.h"
#include "runtime/build/search.h"
#include "runtime/build/variant_store.h"

namespace cruller::build {

enum class Errand { build, rebuild, find_variants, record, drop };

// Cruller::sealed has the linker put the second of these in the place of the first, which is weak so that no call
// to it is inlined. Nothing then refers to SQLite, the compressor or the compiler's client.
extern "C" [[gnu::weak]] void cruller_build(Errand errand, const wire::Request& request, Result& result) {
  cache::Headers headers;
  switch (errand) {
    case Errand::build:
      result = run_job(request, headers, Purpose::run);
      if (result.status == Status::ok) result.log += write_dumps(request, headers);
      return;
    case Errand::rebuild: result = run_job(request, headers, Purpose::ship); return;
    case Errand::find_variants: result.variants = stored_variants(request); return;
    case Errand::record: return record_request(request);
    case Errand::drop: return store_dropped_variant(request);
  }
}

extern "C" void cruller_build_sealed(Errand errand, const wire::Request& request, Result& result) {
  cache::Headers headers;
  Search search(request, headers);
  if (errand == Errand::find_variants) result.variants = search.bundled(search.keys().request);
  if (errand != Errand::build) return;
  try {
    if (!traced("search bundles", [&] { return search.search_bundles() || search.adopt_headerless(); })) {
      search.fail(Status::no_compiler, concat("this program is in no bundle (", search.explain("", {}),
                                              "), and its host is linked with Cruller::sealed"));
    } else if (const std::optional<Digest> key = search.key_of_variants()) {
      search.result.variants = search.bundled(*key);
    }
  } catch (const Error& error) {
    search.fail(Status::failed, error.what());
  }
  result = search.finish();
}

namespace {

Result run_errand(Errand errand, const wire::Request& request) {
  Result result;
  cruller_build(errand, request, result);
  return result;
}

Result refusal(Status status, std::string_view cause) {
  Result result;
  result.status = status;
  result.log = concat("error: ", cause, "\n");
  return result;
}

Result submit(Action action, Language language, std::string_view source, std::string_view options, const Target& target,
              std::span<const Header> headers, std::span<const ProgramBinary* const> inputs) {
  if (source.size() > limits::source_size) {
    return refusal(Status::failed, concat("the source has ", source.size(), " bytes; the limit is ",
                                          limits::source_size >> 20, " MiB"));
  }
  wire::Request request;
  try {
    request = make_request(action, language, source, options, target);
  } catch (const Error& error) {
    return refusal(Status::bad_options, error.what());
  }
  for (const Header& header : headers) {
    const std::string_view text = header.text.substr(0, header.text.find_last_not_of('\0') + 1);
    request.headers.push_back({std::string(header.name), std::string(text)});
  }
  for (const ProgramBinary* input : inputs) {
    if (input->type == BinaryType::executable) return refusal(Status::failed, "an executable cannot be linked again");
    request.inputs.push_back(input->code);
  }
  Result result = run_errand(Errand::build, request);
  if (result.binary.seed && result.binary.seed->ir.empty())
    result.request = std::make_shared<wire::Request>(std::move(request));
  return result;
}

}  // namespace

Result build_program(std::string_view source, std::string_view options, const Target& target, Language language) {
  return submit(Action::build, language, source, options, target, {}, {});
}

Result compile_program(std::string_view source, std::string_view options, std::span<const Header> headers,
                       const Target& target, Language language) {
  return submit(Action::compile, language, source, options, target, headers, {});
}

Result link_programs(std::span<const ProgramBinary* const> inputs, std::string_view options, const Target& target) {
  return submit(Action::link, Language::bitcode, {}, options, target, {}, inputs);
}

wire::Request variant_request(const Parent& parent, std::string_view facts) {
  const Seed& seed = parent.seed;
  wire::Request request;
  request.action = Action::specialise;
  request.language = Language::bitcode;
  request.target = parent.target;
  request.source = as_bytes(seed.id);
  if (facts.empty()) return request;  // That is enough for the key.
  request.options = concat(seed.options, seed.options.empty() ? "" : " ", variant_option, facts);
  if (!seed.ir.empty()) request.inputs = {seed.ir};
  return request;
}

std::vector<cache::Entry> find_variants(const Parent& parent) {
  return run_errand(Errand::find_variants, variant_request(parent, "")).variants;
}

Result build_variant(const Parent& parent, std::string_view facts) {
  return run_errand(Errand::build, variant_request(parent, facts));
}

Result rebuild_program(const wire::Request& request) { return run_errand(Errand::rebuild, request); }

void record_variant(const Parent& parent, std::string_view facts) {
  run_errand(Errand::record, variant_request(parent, facts));
}

void drop_variant(const Parent& parent, std::string_view facts) {
  run_errand(Errand::drop, variant_request(parent, facts));
}

std::string check_build_options(std::string_view options) {
  try {
    parse_build_options(options, Action::build);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace cruller::build
