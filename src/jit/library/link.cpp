// The packed library, which pack_main.cpp writes and the compiler embeds:
//
//   library = (name:string bitcode:string)*        name = layer "/" base name
//
// Each module holds the overloads of one name, so that a build reads only the few that it calls.
#include "jit/library/link.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>

#include "common/serial.h"
#include "jit/ir/handle_types.h"
#include "jit/ir/names.h"

extern "C" const char cruller_library_begin[], cruller_library_end[];

namespace cruller::jit {
namespace {

const llvm::StringMap<std::string_view>& library_index() {
  static const auto index = [] {
    llvm::StringMap<std::string_view> modules;
    Reader reader(packed_library(), "the built-in library");
    auto field = [&] {
      uint32_t size = 0;
      reader(size);
      return reader.take(size);
    };
    while (!reader.rest().empty()) {
      const std::string_view name = field();
      modules[name] = field();
    }
    return modules;
  }();
  return index;
}

/// Moves in whichever overloads of `name` the module lacks and the layer has.
void link_overloads(llvm::Module& module, llvm::IRMover& mover, std::string_view layer, std::string_view name) {
  const auto entry = library_index().find(concat(layer, "/", name));
  if (entry == library_index().end()) return;
  auto overloads = llvm::cantFail(llvm::getLazyBitcodeModule({entry->second, name}, module.getContext()));
  overloads->setDataLayout(module.getDataLayout());
  overloads->setTargetTriple(module.getTargetTriple());
  std::vector<llvm::GlobalValue*> wanted;
  for (llvm::Function& overload : *overloads) {
    const llvm::Function* declared = module.getFunction(overload.getName());
    if (overload.isDeclaration() || overload.hasLocalLinkage() || !declared || !declared->isDeclaration()) continue;
    if (have_same_signature(*declared, overload)) wanted.push_back(&overload);
  }
  if (wanted.empty()) return;
  // What they call stays undefined for now, since an earlier layer may have it.
  if (llvm::Error error = mover.move(std::move(overloads), wanted, nullptr, false)) {
    throw Error("cannot link the built-in function ", name, ": ", llvm::toString(std::move(error)));
  }
}

bool is_missing(const llvm::Function& function) {
  return function.isDeclaration() && !function.isIntrinsic() && !function.use_empty();
}

}  // namespace

std::string_view packed_library() { return {cruller_library_begin, cruller_library_end}; }

void link_built_ins(llvm::Module& module, std::span<const std::string_view> layers,
                    bool (*is_native)(std::string_view)) {
  llvm::IRMover mover(module);
  llvm::StringSet<> tried;
  for (bool again = true; again;) {
    std::vector<std::string> symbols;
    for (const llvm::Function& function : module) {
      if (is_missing(function) && tried.insert(function.getName()).second) symbols.push_back(function.getName().str());
    }
    for (const std::string& symbol : symbols) {
      for (std::string_view layer : layers) {
        if (module.getFunction(symbol)->isDeclaration()) link_overloads(module, mover, layer, base_name(symbol));
      }
    }
    again = !symbols.empty();
  }

  for (const llvm::Function& function : module) {
    const std::string_view name = base_name(function.getName());
    const bool is_cast = name == "__translate_sampler_initializer" || name == "__cruller_handle";  // opaque_types.h
    if (is_missing(function) && !is_native(name) && !is_cast) {
      throw Error("the function ", llvm::demangle(function.getName()), " is called but not defined");
    }
  }
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() && !variable.use_empty()) {
      throw Error("the variable ", variable.getName().str(), " is used but not defined");
    }
  }
}

}  // namespace cruller::jit
