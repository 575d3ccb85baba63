// Hands each lowered kernel to src/gen, which has passes of its own.
#include <bit>

#include "gen/compile.h"
#include "gen/encode/encode.h"
#include "gen/ir/text.h"
#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

/// The EU fetches instructions up to this far ahead.
constexpr size_t prefetch_padding = 128;
constexpr size_t entry_alignment = 64;

gen::Request request_for(const gen::Generation& generation, const llvm::Function& kernel, const KernelInfo& info,
                         const CodeOptions& options) {
  gen::Request request{.generation = generation,
                       .private_size = static_cast<uint32_t>(info.private_memory_size),
                       .first_literal = input_count(info)};
  if (options.registers != 0) request.register_limit = options.registers;
  const auto& [x, y, z] = info.required_group_size;
  if (x != 0) request.max_lanes = std::clamp(std::bit_ceil(x * y * z), 8U, 32U);
  // Programs that were written for Gen's sub-groups, with Beignet, assume at most this many.
  if (calls_sub_group_functions(kernel)) request.max_lanes = std::min(request.max_lanes, 16U);
  const unsigned lanes =
      info.required_sub_group_size ? info.required_sub_group_size : std::min(options.lanes, generation.max_lanes);
  if (lanes != 0 && lanes != 8 && lanes != 16 && lanes != 32)
    throw Error("it asks for ", lanes, " lanes, and Gen has 8, 16 or 32");
  if (lanes != 0) request.min_lanes = request.max_lanes = lanes;
  return request;
}

std::string statistics(const KernelInfo& info, const gen::Compiled& compiled) {
  size_t instructions = 0;
  size_t sends = 0;
  gen::for_each_instruction(compiled.program, [&](const gen::Instruction& instruction) {
    ++instructions;
    sends += instruction.is_send();
  });
  return concat(info.name, ": SIMD", info.simd_width, ", ", instructions, " instructions, ", sends, " sends, ",
                compiled.code.size, " bytes, ", compiled.program.spill_size, " bytes spilled, ",
                info.private_memory_size, " bytes private, ", info.local_memory_size, " bytes local\n");
}

}  // namespace

void write_gen_code(llvm::Function& kernel, KernelInfo& info, Job& job) {
  const CodeOptions& options = job.options;
  if (options.flush_denormals) kernel.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  const gen::Generation& generation = *gen::find_generation(job.target.name);
  gen::Compiled compiled = gen::compile(kernel, request_for(generation, kernel, info, options));
  const std::string code = gen::encode(compiled.program);
  auto image = job.binary.code.empty() ? gen::CodeImage{} : decode<gen::CodeImage>(job.binary.code, "a program's code");
  compiled.code.entry = image.instructions.size();
  compiled.code.size = code.size();
  image.instructions += code;
  const size_t padding = &info == &job.binary.kernels.back() ? prefetch_padding : 0;
  image.instructions.resize(llvm::alignTo(image.instructions.size(), entry_alignment) + padding);
  job.binary.code = encode(image);
  info.simd_width = info.sub_group_size = compiled.program.lanes;
  info.device_data = encode(compiled.code);

  std::string& emitted = job.report.emitted;
  if (options.emit == "machine") emitted += concat("# ", info.name, "\n", gen::to_text(compiled.allocated));
  if (options.emit == "asm") emitted += concat("// ", info.name, "\n", gen::to_assembly(compiled.program));
  if (options.emit == "isa") emitted += code;
  if (options.emit == "stats" || options.emit == "remarks") emitted += statistics(info, compiled);
}

}  // namespace cruller::jit
