#include "cpu/loader.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "common/serial.h"
#include "runtime/system.h"

namespace cruller::cpu {
namespace {

uintptr_t import_address(Import import, const std::byte* base) {
  switch (import) {
    case Import::image_base: return reinterpret_cast<uintptr_t>(base);
    case Import::memcpy: return reinterpret_cast<uintptr_t>(&memcpy);
    case Import::memmove: return reinterpret_cast<uintptr_t>(&memmove);
    case Import::memset: return reinterpret_cast<uintptr_t>(&memset);
  }
  throw Error("the program's code calls a function that this runtime lacks");
}

}  // namespace

LoadedModule::LoadedModule(std::shared_ptr<const ProgramBinary> program) : Module(std::move(program)) {
  const auto image = decode<CodeImage>(binary().code, "the program's code");
  if (image.bytes.size() > image.size || image.executable_size > image.size ||
      image.executable_size % image_page_size != 0 || image.size > SIZE_MAX / 2) {
    throw Error("the sizes of the program's code make no sense");
  }
  // A kernel that reads a little outside a constant table finds a page there. The code ends where a page of the host's
  // does, so that the variables can be written.
  const size_t page = host_page_size(), code_pages = round_up(image.executable_size, page);
  const size_t length = code_pages + round_up(image.size - image.executable_size, page) + 2 * page;
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) fail(CL_OUT_OF_HOST_MEMORY, "cannot map the program's code: ", std::strerror(errno));
  std::byte* code_end = static_cast<std::byte*>(mapping) + page + code_pages;
  std::byte* base = code_end - image.executable_size;
  image_ = HostMemory(base, [mapping, length](std::byte*) { munmap(mapping, length); });

  std::memcpy(base, image.bytes.data(), image.bytes.size());
  for (const Fixup& fixup : image.fixups) {
    uint64_t word = 0;
    if (saturating_add(fixup.offset, sizeof word) > image.size) throw Error("a fixup lies outside the program's code");
    std::memcpy(&word, base + fixup.offset, sizeof word);
    word += import_address(fixup.import, base);
    std::memcpy(base + fixup.offset, &word, sizeof word);
  }
  __builtin___clear_cache(reinterpret_cast<char*>(base), reinterpret_cast<char*>(code_end));
  // QEMU refuses a length of 0, which a program with no kernel has.
  if (code_pages > 0 && mprotect(code_end - code_pages, code_pages, PROT_READ | PROT_EXEC) != 0) {
    fail(CL_OUT_OF_RESOURCES, "cannot make the program's code executable: ", std::strerror(errno),
         "; does a policy such as systemd's MemoryDenyWriteExecute forbid it?");
  }

  for (const KernelInfo& kernel : binary().kernels) {
    kernels_.push_back(decode<KernelCode>(kernel.device_data, "a kernel's description"));
    if (kernels_.back().entry >= image.executable_size) throw Error("kernel ", kernel.name, " lies outside the code");
  }
}

}  // namespace cruller::cpu
