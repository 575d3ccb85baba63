#include "jit/cpu/emit/machine_code.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/cpu/emit/flat_link.h"
#include "jit/ir/generate_code.h"
#include "jit/ir/notes.h"

namespace cruller::jit {

void write_machine_code(Job& job, const Isa& isa) {
  if (job.options.emit == "asm")
    job.report.emitted = generate_code(*llvm::CloneModule(job.module), isa.machine(), CodeForm::assembly);
  const LinkedImage linked = link_flat(generate_code(job.module, isa.machine(), CodeForm::elf_object), isa);
  job.binary.code = encode(linked.image);
  for (const llvm::Function* entry : functions_with(job.module, Role::entry)) {
    edit_device_data<cpu::KernelCode>(
        job.kernel_of(*entry), [&](cpu::KernelCode& code) { code.entry = linked.symbols.at(entry->getName().str()); });
  }
}

ProgramBinary join_for_cpu(std::span<const ProgramBinary> parts) {
  ProgramBinary whole = parts.front();
  whole.kernels.clear();
  cpu::CodeImage image;
  for (const ProgramBinary& part : parts) {
    const uint64_t place = append_image(image, decode<cpu::CodeImage>(part.code, "a part's code"));
    for (KernelInfo kernel : part.kernels) {
      auto code = decode<cpu::KernelCode>(kernel.device_data, "a kernel");
      code.entry += place;
      kernel.device_data = encode(code);
      whole.kernels.push_back(std::move(kernel));
    }
  }
  whole.code = encode(image);
  return whole;
}

}  // namespace cruller::jit
