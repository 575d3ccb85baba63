#include "jit/cpu/emit/flat_link.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/Endian.h>

#include "common/error.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using Elf = object::ELF64LEFile;

using cpu::image_page_size;

constexpr std::pair<std::string_view, cpu::Import> imports[] = {
    {"memcpy", cpu::Import::memcpy}, {"memmove", cpu::Import::memmove}, {"memset", cpu::Import::memset}};

class FlatLinker {
 public:
  FlatLinker(std::string_view object, const Isa& isa)
      : isa_(isa), elf_(cantFail(Elf::create(object))), sections_(cantFail(elf_.sections())) {}

  /// Leaves room for so many instructions to be moved out of line. Gives nothing if more must be.
  std::optional<LinkedImage> link(uint64_t detours) {
    const Elf::Elf_Shdr& table = *find_if(sections_, [](auto& section) { return section.sh_type == ELF::SHT_SYMTAB; });
    const auto symbols = cantFail(elf_.symbols(&table));
    const StringRef names = cantFail(elf_.getStringTableForSymtab(table));
    std::vector<uint64_t> addresses(symbols.size());

    place_sections(false, ELF::SHT_PROGBITS);
    for (const auto& [i, symbol] : enumerate(symbols)) {
      if (i != 0 && symbol.isUndefined()) addresses[i] = add_stub(cantFail(symbol.getName(names)));
    }
    next_detour_ = append(std::string(detours * Isa::detour_size, 0), Isa::detour_size);
    detours_end_ = image_.size;
    image_.size = image_.executable_size = alignTo(image_.size, image_page_size);
    place_sections(true, ELF::SHT_PROGBITS);
    place_sections(true, ELF::SHT_NOBITS);

    LinkedImage result;
    for (const auto& [i, symbol] : enumerate(symbols)) {
      if (symbol.isUndefined() || symbol.st_shndx >= sections_.size()) continue;
      addresses[i] = places_[symbol.st_shndx] + symbol.st_value;
      result.symbols[cantFail(symbol.getName(names)).str()] = addresses[i];
    }
    for (const Elf::Elf_Shdr& section : sections_) {
      if (section.sh_type != ELF::SHT_RELA || !is_loaded(sections_[section.sh_info])) continue;
      for (const Elf::Elf_Rela& relocation : cantFail(elf_.relas(section))) {
        if (!relocate(relocation.getType(false), places_[section.sh_info] + relocation.r_offset,
                      addresses[relocation.getSymbol(false)] + relocation.r_addend))
          return std::nullopt;
      }
    }
    if (image_.bytes.size() < image_.executable_size) image_.bytes.resize(image_.executable_size);
    result.image = std::move(image_);
    return result;
  }

 private:
  static bool is_loaded(const Elf::Elf_Shdr& section) {
    return (section.sh_flags & ELF::SHF_ALLOC) && is_contained({ELF::SHT_PROGBITS, ELF::SHT_NOBITS}, section.sh_type);
  }

  uint64_t append(StringRef bytes, uint64_t alignment) {
    const uint64_t place = alignTo(image_.size, alignment);
    image_.bytes.resize(place);
    image_.bytes += bytes;
    image_.size = image_.bytes.size();
    return place;
  }

  void place_sections(bool writable, unsigned type) {
    for (const auto& [i, section] : enumerate(sections_)) {
      if (!is_loaded(section) || section.sh_type != type || ((section.sh_flags & ELF::SHF_WRITE) != 0) != writable)
        continue;
      const uint64_t alignment = std::max<uint64_t>(section.sh_addralign, 1);
      if (alignment > image_page_size)
        throw cruller::Error("a variable of the program may be aligned to ", image_page_size, " bytes, not ",
                             alignment);
      if (type == ELF::SHT_NOBITS) {
        places_[i] = alignTo(image_.size, alignment);
        image_.size = places_[i] + section.sh_size;
      } else {
        places_[i] = append(toStringRef(cantFail(elf_.getSectionContents(section))), alignment);
      }
      if (image_.size > INT32_MAX) throw cruller::Error("the program's code and variables take over 2 GiB");
    }
  }

  uint64_t add_stub(std::string_view name) {
    const auto* import = find_if(imports, [&](const auto& entry) { return entry.first == name; });
    if (import == std::end(imports))
      throw cruller::Error("the program needs the function ", name, ", which OpenCL C lacks");
    const std::string_view jump = isa_.jump_stub();
    const uint64_t place = append(jump, jump.size());
    image_.fixups.push_back({place + jump.size() - sizeof(uint64_t), import->second});
    return place;
  }

  bool relocate(uint32_t type, uint64_t place, uint64_t target) {
    const Isa::Relocated how = isa_.relocate(type, &image_.bytes[place], place, target);
    if (how == Isa::Relocated::absolute) image_.fixups.push_back({place, cpu::Import::image_base});
    if (how == Isa::Relocated::unknown)
      throw cruller::Error("cannot link a relocation of type ", elf_.getRelocationTypeName(type).str());
    if (how != Isa::Relocated::misplaced) return true;
    if (next_detour_ == detours_end_) return false;
    const uint64_t detour = std::exchange(next_detour_, next_detour_ + Isa::detour_size);
    isa_.make_detour(image_.bytes.data(), place, detour);
    return relocate(type, detour, target);
  }

  const Isa& isa_;
  Elf elf_;
  Elf::Elf_Shdr_Range sections_;
  std::map<size_t, uint64_t> places_;
  cpu::CodeImage image_;
  uint64_t next_detour_ = 0, detours_end_ = 0;
};

}  // namespace

LinkedImage link_flat(std::string_view object, const Isa& isa) {
  for (uint64_t detours = 0;; detours = 4 * detours + 4) {
    if (std::optional<LinkedImage> linked = FlatLinker(object, isa).link(detours)) return std::move(*linked);
  }
}

uint64_t append_image(cpu::CodeImage& whole, const cpu::CodeImage& part) {
  if (part.size != part.executable_size) throw cruller::Error("internal error: a part of the program has variables");
  const uint64_t place = whole.size;
  whole.bytes += part.bytes;
  whole.size = whole.executable_size = whole.bytes.size();
  for (const auto& [offset, import] : part.fixups) {
    whole.fixups.push_back({place + offset, import});
    char* address = &whole.bytes[place + offset];
    if (import == cpu::Import::image_base)
      support::endian::write64le(address, support::endian::read64le(address) + place);
  }
  return place;
}

}  // namespace cruller::jit
