#include "common/build_id.h"

#include <elf.h>

#include <cstring>

#include "common/text.h"

namespace cruller {
namespace {

template <class T>
bool read_elf_part(std::string_view bytes, uint64_t offset, T& part) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof part) return false;
  std::memcpy(&part, bytes.data() + offset, sizeof part);
  return true;
}

}  // namespace

std::string elf_build_id(std::string_view head) {
  Elf64_Ehdr file{};
  if (!head.starts_with(ELFMAG) || !read_elf_part(head, 0, file)) return {};
  Elf64_Phdr segment{};
  for (size_t i = 0; i < file.e_phnum && read_elf_part(head, file.e_phoff + i * sizeof segment, segment); ++i) {
    if (segment.p_type != PT_NOTE || segment.p_offset > head.size()) continue;
    const std::string_view notes = head.substr(segment.p_offset, segment.p_filesz);
    auto padded = [](uint64_t size) { return (size + 3) & ~uint64_t{3}; };
    Elf64_Nhdr note{};
    for (uint64_t at = 0; read_elf_part(notes, at, note);) {
      const uint64_t content = at + sizeof note + padded(note.n_namesz);
      at = content + padded(note.n_descsz);
      if (note.n_type != NT_GNU_BUILD_ID || at > notes.size()) continue;
      return to_hex(notes.substr(content, note.n_descsz));
    }
  }
  return {};
}

}  // namespace cruller
