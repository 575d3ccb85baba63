#include "jit/variants/seeds/seeds.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BLAKE3.h>

#include "common/facts.h"
#include "common/packing.h"
#include "jit/frontend/bitcode.h"
#include "jit/ir/calls.h"
#include "jit/ir/module_flags.h"
#include "jit/passes/describe_kernels.h"
#include "jit/passes/device_enqueue.h"
#include "jit/variants/seeds/watches.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// The front end has put the others into the IR.
std::string back_end_options(BuildOptions options) {
  std::erase_if(options.words, [](const std::string& word) {
    return word.starts_with(variant_option) || (!word.starts_with("-cruller-") && word != "-cl-denorms-are-zero");
  });
  return options.text();
}

/// A variant's request is known by this alone, even to a fleet's builders, so it must be hard to forge.
Digest seed_id(std::string_view compiler_id, std::string_view options, std::string_view ir) {
  const std::string fields = encode(std::array{std::string(compiler_id), std::string(options), std::string(ir)});
  return BLAKE3::hash<sizeof(Digest)>(arrayRefFromStringRef(fields));
}

void require_group_size(Function& kernel, uint64_t size) {
  SmallVector<Metadata*> sides;
  for (unsigned d = 0; d < 3; ++d)
    sides.push_back(
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(kernel.getContext()), group_side(size, d))));
  kernel.setMetadata("reqd_work_group_size", MDNode::get(kernel.getContext(), sides));
  kernel.addFnAttr("uniform-work-group-size", "true");
}

}  // namespace

std::optional<Seed> make_seed(const Module& module, const BuildOptions& options, const Target& target,
                              std::string_view compiler_id) {
  if (options.has("-cl-opt-disable") || options.has("-cruller-scalar") || !options.values(variant_option).empty())
    return std::nullopt;
  // Checks and blocks add arguments and kernels of their own.
  if (has_flag(module, bounds_flag) || has_flag(module, lines_flag) || uses_device_enqueue(module)) return std::nullopt;
  Seed seed;
  seed.kernels = choose_watches(module, target);
  if (seed.kernels.empty()) return std::nullopt;
  seed.options = back_end_options(options);
  seed.ir = pack(write_bitcode(module));
  seed.id = seed_id(compiler_id, seed.options, seed.ir);
  return seed;
}

std::unique_ptr<Module> open_seed(const wire::Request& request, const BuildOptions& options,
                                  std::string_view compiler_id, LLVMContext& context) {
  if (request.inputs.size() != 1 || facts_in(request.options).empty())
    throw cruller::Error("a variant needs a seed and facts");
  if (request.source != as_bytes(seed_id(compiler_id, back_end_options(options), request.inputs[0])))
    throw cruller::Error("another compiler made this program; build it again from source to give it variants");
  return read_bitcode(unpack(request.inputs[0], "the program's seed"), context);
}

void keep_variant_kernel(Module& module, std::string_view facts) {
  const std::string_view name = kernel_of_facts(facts);
  Function* kernel = module.getFunction(name);
  if (!kernel || !is_kernel(*kernel)) throw cruller::Error("there is no kernel '", name, "' to make a variant of");
  for (Function& other : module) {
    if (&other != kernel && is_kernel(other)) other.setCallingConv(CallingConv::SPIR_FUNC);
  }
  for (const Fact& fact : parse_facts(describe_kernels(module).front(), facts)) {
    if (fact.subject.kind == Subject::Kind::group) require_group_size(*kernel, fact.value);
  }
}

}  // namespace cruller::jit
