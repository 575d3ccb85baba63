#include "jit/ir/notes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr StringRef role_attribute = "cruller-role";
constexpr StringRef role_names[] = {"", "item", "fast", "general", "busy", "entry"};
constexpr StringRef note_names[] = {
    "cruller-kernel",       "cruller-images",         "cruller-textured",       "cruller-entry",   "cruller-scalar",
    "cruller-has-barriers", "cruller-has-sub-groups", "cruller-ignores-groups", "cruller-turned",  "cruller-widest",
    "cruller-crosses-rows", "cruller-by-column",      "cruller-scratch",        "cruller-tallies", "cruller-region",
    "cruller-successors",   "cruller-state-size",     "cruller-fused",          "cruller-lanes"};
static_assert(std::size(note_names) == static_cast<size_t>(Note::lanes) + 1);

}  // namespace

Role role_of(const Function& function) {
  const auto* name = find(role_names, function.getFnAttribute(role_attribute).getValueAsString());
  return name == std::end(role_names) ? Role::none : static_cast<Role>(name - role_names);
}

void set_role(Function& function, Role role) { function.addFnAttr(role_attribute, role_names[static_cast<int>(role)]); }

SmallVector<Function*> functions_with(Module& module, ArrayRef<Role> roles) {
  SmallVector<Function*> found;
  for (Function& function : module) {
    if (!function.isDeclaration() && is_contained(roles, role_of(function))) found.push_back(&function);
  }
  return found;
}

SmallVector<Function*> kin_of(Function& function) {
  const StringRef kernel = note_names[static_cast<int>(Note::kernel)];
  SmallVector<Function*> found;
  for (Function& other : *function.getParent()) {
    if (other.getFnAttribute(kernel) == function.getFnAttribute(kernel)) found.push_back(&other);
  }
  return found;
}

unsigned note(const Function& function, Note which) {
  return function.getFnAttributeAsParsedInteger(note_names[static_cast<int>(which)]);
}

SmallVector<unsigned> note_list(const Function& function, Note which) {
  SmallVector<unsigned> numbers;
  StringRef text = function.getFnAttribute(note_names[static_cast<int>(which)]).getValueAsString();
  for (unsigned number = 0; !text.consumeInteger(10, number); text.consume_front(",")) numbers.push_back(number);
  return numbers;
}

void set_note(Function& function, Note which, ArrayRef<unsigned> numbers) {
  const auto words = to_vector(map_range(numbers, [](unsigned number) { return utostr(number); }));
  function.addFnAttr(note_names[static_cast<int>(which)], llvm::join(words, ","));
}

}  // namespace cruller::jit
