// Packs the built-in library at build time, in the format that link.cpp gives.
//
//   cruller-pack-library OUTPUT LIBCLC.bc ALLOWED.txt LAYER/FILE.bc...
//
// The functions of libclc that ALLOWED.txt names join the layer `common`, as `libclc_NAME`.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/ToolOutputFile.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "common/serial.h"
#include "jit/ir/names.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using Values = SetVector<GlobalValue*>;

void add_globals_in(Constant* constant, Values& values) {
  if (auto* global = dyn_cast<GlobalValue>(constant)) {
    values.insert(global);
    return;
  }
  for (Value* operand : constant->operands()) add_globals_in(cast<Constant>(operand), values);
}

/// A module of `roots`, and of what they use. `is_copied` tells which of that is defined there, not only declared.
std::unique_ptr<Module> extract(const Values& roots, function_ref<bool(GlobalValue&)> is_copied) {
  Values all = roots;
  auto is_defined = [&](GlobalValue* value) { return roots.contains(value) || is_copied(*value); };
  for (size_t i = 0; i < all.size(); ++i) {
    cantFail(all[i]->materialize());
    if (all[i]->isDeclaration() || !is_defined(all[i])) continue;
    if (auto* variable = dyn_cast<GlobalVariable>(all[i])) {
      add_globals_in(variable->getInitializer(), all);
      continue;
    }
    for (Instruction& instruction : instructions(cast<Function>(all[i]))) {
      for (Value* operand : instruction.operands()) {
        if (auto* constant = dyn_cast<Constant>(operand)) add_globals_in(constant, all);
      }
    }
  }

  auto module = std::make_unique<Module>("", roots[0]->getContext());
  module->setDataLayout(roots[0]->getParent()->getDataLayout());
  ValueToValueMapTy map;
  for (GlobalValue* value : all) {
    const bool internal = !roots.contains(value) && is_defined(value) && !value->isDeclaration();
    const auto linkage = internal ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage;
    if (auto* function = dyn_cast<Function>(value)) {
      Function* copy = Function::Create(function->getFunctionType(), linkage, function->getName(), *module);
      copy->setAttributes(function->getAttributes());
      copy->setCallingConv(function->getCallingConv());
      map[value] = copy;
    } else {
      auto* variable = cast<GlobalVariable>(value);
      auto* copy = new GlobalVariable(*module, variable->getValueType(), variable->isConstant(), linkage, nullptr,
                                      variable->getName(), nullptr, {}, variable->getAddressSpace());
      copy->setAlignment(variable->getAlign());
      map[value] = copy;
    }
  }
  for (GlobalValue* value : all) {
    if (value->isDeclaration() || !is_defined(value)) continue;
    if (auto* variable = dyn_cast<GlobalVariable>(value)) {
      cast<GlobalVariable>(map[value])->setInitializer(MapValue(variable->getInitializer(), map));
      continue;
    }
    auto* function = cast<Function>(value);
    auto* copy = cast<Function>(map[value]);
    for (Argument& argument : function->args()) map[&argument] = copy->getArg(argument.getArgNo());
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(copy, function, map, CloneFunctionChangeType::ClonedModule, returns);
    copy->setVisibility(GlobalValue::DefaultVisibility);
  }
  if (NamedMDNode* units = module->getNamedMetadata("llvm.dbg.cu")) units->eraseFromParent();
  return module;
}

/// libclc's bitcode is for nvptx64, where constant memory is address space 4. Only the text lets a type be changed.
std::unique_ptr<Module> retarget_to_spir(Module& module) {
  for (Function& function : module) {
    for (const char* name : {"target-features", "target-cpu"}) function.removeFnAttr(name);
    function.removeFnAttr(Attribute::NoInline);
    // Some functions of doubles index a table by their argument, and count on a NaN becoming 0.
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!isa<FPToSIInst>(instruction) || !instruction.getOperand(0)->getType()->isDoubleTy()) continue;
      instruction.replaceAllUsesWith(
          IRBuilder<>(&instruction)
              .CreateIntrinsic(instruction.getType(), Intrinsic::fptosi_sat, instruction.getOperand(0)));
      instruction.eraseFromParent();
    }
  }
  // Its bits of 2/pi are declared as bytes, and loaded as `uint4`.
  for (GlobalVariable& table : module.globals()) table.setAlignment(std::max(table.getAlign().valueOrOne(), Align(16)));
  std::string text;
  raw_string_ostream(text) << module;
  constexpr std::pair<std::string_view, std::string_view> changes[] = {{"addrspace(4)", "addrspace(2)"},
                                                                       {"@llvm.fma.f32", "@__cruller_fma_f32"},
                                                                       {"@llvm.fma.f64", "@__cruller_fma_f64"}};
  for (const auto& [from, to] : changes) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;) text.replace(at, from.size(), to);
  }
  SMDiagnostic problem;
  auto result = parseAssemblyString(text, problem, module.getContext());
  if (!result) throw cruller::Error("cannot retarget libclc: ", problem.getMessage().str());
  return result;
}

std::map<std::string, Values> group_by_base_name(Module& module) {
  std::map<std::string, Values> groups;
  for (Function& function : module) {
    if (function.isDeclaration() || function.hasLocalLinkage()) continue;
    groups[std::string(base_name(function.getName()))].insert(&function);
  }
  return groups;
}

void append_module(Writer& library, const std::string& name, const Module& module) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  library(name, bitcode);
}

std::unique_ptr<Module> load(const char* path, LLVMContext& context) {
  SMDiagnostic problem;
  auto module = getLazyIRFileModule(path, problem, context);
  if (!module) throw cruller::Error("cannot read ", path, ": ", problem.getMessage().str());
  return module;
}

void pack_libclc(Writer& library, const char* path, const char* allowed_path, LLVMContext& context) {
  const auto allowed = MemoryBuffer::getFile(allowed_path);
  if (!allowed) throw cruller::Error("cannot read ", allowed_path, ": ", allowed.getError().message());
  const auto libclc = load(path, context);
  const auto groups = group_by_base_name(*libclc);
  for (line_iterator line(**allowed, true, '#'); !line.is_at_end(); ++line) {
    const auto group = groups.find(line->str());
    if (group == groups.end()) throw cruller::Error("libclc has no function ", line->str());
    // Only scalars: kernels/ builds the vector overloads on them.
    Values scalars = group->second;
    scalars.remove_if([](GlobalValue* overload) { return overload->getName().contains("Dv"); });
    const auto module = extract(scalars, [](GlobalValue&) { return true; });
    const std::string name = "libclc_" + group->first;
    for (Function& function : *module) {
      if (function.isDeclaration() || function.hasLocalLinkage()) continue;
      function.setName(concat("_Z", name.size(), name, mangled_parameters(function.getName())));
    }
    append_module(library, "common/" + name, *retarget_to_spir(*module));
  }
}

void pack(ArrayRef<const char*> arguments) {
  if (arguments.size() < 3) throw cruller::Error("usage: OUTPUT LIBCLC.bc ALLOWED.txt LAYER/FILE.bc...");
  LLVMContext context;
  Writer library;
  pack_libclc(library, arguments[1], arguments[2], context);

  std::map<std::string, std::unique_ptr<Module>> layers;
  for (const char* path : arguments.drop_front(3)) {
    auto& layer = layers[sys::path::filename(sys::path::parent_path(path)).str()];
    auto file = load(path, context);
    cantFail(file->materializeAll());
    if (!layer) {
      layer = std::move(file);
    } else if (Linker::linkModules(*layer, std::move(file))) {
      throw cruller::Error("cannot link ", path, " into its layer");
    }
  }
  for (const auto& [layer, module] : layers) {
    for (const auto& [name, overloads] : group_by_base_name(*module)) {
      append_module(library, concat(layer, "/", name),
                    *extract(overloads, [](GlobalValue& value) { return value.hasLocalLinkage(); }));
    }
  }

  std::error_code problem;
  ToolOutputFile output(arguments[0], problem, {});
  if (problem) throw cruller::Error("cannot write ", arguments[0], ": ", problem.message());
  output.os() << library.bytes;
  output.keep();
}

}  // namespace
}  // namespace cruller::jit

int main(int argc, const char** argv) {
  try {
    cruller::jit::pack({argv + 1, argv + argc});
  } catch (const cruller::Error& error) {
    llvm::errs() << "cruller-pack-library: " << error.what() << "\n";
    return 1;
  }
}
