#include "jit/gen/gen_backend.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <bit>

#include "common/error.h"
#include "common/serial.h"
#include "gen/compile.h"
#include "gen/encode/encode.h"
#include "gen/ir/text.h"
#include "jit/gen/lowering.h"
#include "jit/library/link.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/inline_all.h"
#include "jit/passes/optimise.h"
#include "jit/passes/space_queries.h"

namespace cruller::jit {
namespace {

/// The EU fetches instructions up to this far ahead.
constexpr size_t prefetch_padding = 128;
constexpr size_t entry_alignment = 64;

constexpr std::string_view gen_layers[] = {"gen", "math", "common"};

bool is_gen_native(std::string_view name) { return gen::find_primitive(name) || is_space_query(name); }

void prepare_for_gen(llvm::Module& module, const Target&, ProgramBinary& binary) {
  // Pointers keep their 64 bits in memory, but offsets have 32, so the optimiser narrows what computes them.
  module.setDataLayout((module.getDataLayoutStr().empty() ? "e" : module.getDataLayoutStr()) +
                       "-p:64:64:64:32-p1:64:64:64:32-p2:64:64:64:32-p3:64:64:64:32-p4:64:64:64:32-n8:16:32");
  for (llvm::Function& function : module) describe_primitive(function);
  for (const KernelInfo& info : binary.kernels) resolve_launch_facts(*module.getFunction(info.name), info);
}

void lower_kernel(llvm::Function& kernel, const gen::Generation& generation, const DataOffsets& offsets,
                  KernelInfo& info) {
  using enum Stock;
  choose_images(kernel, info);
  lower_arguments(kernel, info);
  expand_transfers(kernel);
  run_passes(kernel, {sroa});
  place_variables(kernel, offsets, info);
  fence_atomics(kernel);
  lower_generic_pointers(kernel, info.private_memory_size);
  lower_wide_atomics(kernel, info);
  split_accesses(kernel);
  run_passes(kernel, {scalarise});
  expand_operations(kernel);
  run_passes(kernel, {early_cse, lower_switch});
  unify_exits(kernel);
  run_passes(kernel, {fix_irreducible, loop_simplify});
  merge_accesses(kernel);
  run_passes(kernel, {early_cse, licm, early_cse, adce});
  llvm::removeUnreachableBlocks(kernel);
  generation.has_goto ? split_latch_exits(kernel) : run_passes(kernel, {unify_loop_exits, structurise, instsimplify});
  run_passes(kernel, {loop_simplify, lcssa});
}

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

void emit_for_gen(llvm::Module& module, const Target& target, const CodeOptions& options, ProgramBinary& binary,
                  Report& report) {
  const gen::Generation& generation = *gen::find_generation(target.name);
  if (call_double_routines(module)) {
    link_built_ins(module, gen_layers, is_gen_native);
    for (llvm::Function& function : module) describe_primitive(function);
  }
  for (llvm::Function& function : module) function.removeFnAttr(llvm::Attribute::NoInline);  // There are no calls.
  inline_all(module);
  gen::CodeImage image;
  const DataOffsets offsets = lay_out_data(module, image);
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == global_space)
      binary.global_variable_size += module.getDataLayout().getTypeAllocSize(variable.getValueType());
  }
  for (KernelInfo& info : binary.kernels) {
    llvm::Function& kernel = *module.getFunction(info.name);
    try {
      if (options.flush_denormals) kernel.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
      if (options.optimise) unroll_array_loops(kernel);
      lower_kernel(kernel, generation, offsets, info);
      gen::Compiled compiled = gen::compile(kernel, request_for(generation, kernel, info, options));
      const std::string code = gen::encode(compiled.program);
      compiled.code.entry = image.instructions.size();
      compiled.code.size = code.size();
      image.instructions += code;
      image.instructions.resize(llvm::alignTo(image.instructions.size(), entry_alignment));
      info.simd_width = info.sub_group_size = compiled.program.lanes;
      info.device_data = encode(compiled.code);

      if (options.emit == "machine") report.emitted += concat("# ", info.name, "\n", gen::to_text(compiled.allocated));
      if (options.emit == "asm") report.emitted += concat("// ", info.name, "\n", gen::to_assembly(compiled.program));
      if (options.emit == "isa") report.emitted += code;
      if (options.emit == "stats" || options.emit == "remarks") report.emitted += statistics(info, compiled);
    } catch (const Error& error) {
      throw Error("cannot build kernel ", info.name, " for ", target.name, ": ", error.what());
    }
  }
  show_stage("lowered", module, options, report);
  image.instructions.resize(image.instructions.size() + prefetch_padding);
  binary.code = encode(image);
}

}  // namespace

const Backend gen_backend = {gen_layers, is_gen_native, prepare_for_gen, emit_for_gen, mark_sub_group_users};

}  // namespace cruller::jit
