#include "cache/recipe.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "common/packing.h"
#include "common/write_guard.h"

namespace cruller::cache {

Headers Recipe::headers() const {
  return Headers([this](const std::string& path) -> std::optional<std::string> {
    const auto file = std::ranges::find(files, path, &wire::NamedText::name);
    if (file == files.end()) return std::nullopt;
    return file->text;
  });
}

Recipe make_recipe(const wire::Request& request, std::span<const Lookup> lookups, Headers& headers,
                   const ProgramBinary& made) {
  Recipe recipe{request, {}, hash(name_of(made))};
  for (const Lookup& lookup : lookups) {
    if (const auto& text = headers.text(lookup.path)) recipe.files.push_back({lookup.path, *text});
  }
  return recipe;
}

std::string write_recipe(const Recipe& recipe) { return seal(pack(encode(recipe))); }

Recipe read_recipe(std::string_view bytes) {
  constexpr std::string_view what = "a recorded build";
  auto recipe = decode<Recipe>(unpack(unseal(bytes, what), what), what);
  if (recipe.request.action > Action::specialise || recipe.request.language > wire::Language::bitcode) {
    throw Error(what, " is of an unknown kind");
  }
  return recipe;
}

std::string write_record(const Recipe& recipe) {
  const uint32_t version = recipe.request.action == Action::specialise ? variant_record_version : recording_version;
  return concat(recording_magic, encode(version), encode(write_recipe(recipe)));
}

void append_to_recording(const std::string& path, const Recipe& recipe) {
  const std::string record = write_record(recipe);
  const WriteGuard guard;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0644));
  if (!file) throw Error("cannot write ", path, ": ", system_cause());
  flock(file.get(), LOCK_EX);
  const off_t end = lseek(file.get(), 0, SEEK_END);
  const bool written = write_all(file.get(), record);
  const std::string cause = written ? "" : system_cause();
  if (!written && ftruncate(file.get(), end) != 0) throw Error("cannot write ", path, ", now cut short: ", cause);
  flock(file.get(), LOCK_UN);  // Closing would not do, if the host has forked meanwhile.
  if (!written) throw Error("cannot write ", path, ": ", cause);
}

std::vector<Recipe> read_recording(std::string_view bytes, const std::string& what) {
  std::vector<Recipe> recipes;
  std::set<Digest> seen;
  Reader reader(bytes, "it");
  for (size_t number = 1; !reader.rest().empty(); ++number) {
    try {
      if (!reader.rest().starts_with(recording_magic)) throw Error("it is not from `cruller record`");
      reader.take(recording_magic.size());
      uint32_t version = 0;
      uint32_t size = 0;
      reader(version, size);
      if (version != recording_version && version != variant_record_version) {
        throw Error("it has format version ", version, ", and this Cruller reads up to version ",
                    variant_record_version);
      }
      const std::string_view recipe = reader.take(size);
      if (seen.insert(hash(recipe)).second) recipes.push_back(read_recipe(recipe));
    } catch (const Error& error) {
      throw Error("cannot read record ", number, " of ", what, ": ", error.what());
    }
  }
  return recipes;
}

}  // namespace cruller::cache
