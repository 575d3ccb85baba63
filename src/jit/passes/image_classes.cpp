#include "jit/passes/image_classes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/ir/calls.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// An access can be a thousand instructions in a packet, and the code generator's time grows with the square of a
/// function's size. So a kernel with many gets no more by unrolling, and no copy for the longest class. What is counted
/// is how often they ask for the class: about 20 times for each pixel that is read, and 30 for one that is written.
constexpr size_t many_questions = 80;

void keep_loops_rolled(ArrayRef<CallInst*> accesses, Function& item) {
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (any_of(accesses, [&](CallInst* access) { return loop->contains(access); })) loop->setLoopAlreadyUnrolled();
  }
}

void set_image_class(Function& item, ImageClass images) {
  set_note(item, Note::images, static_cast<unsigned>(images));
  replace_calls(item, "__cruller_image_class",
                ConstantInt::get(Type::getInt32Ty(item.getContext()), static_cast<unsigned>(images)));
}

}  // namespace

void specialise_for_images(Function& item, ArrayRef<ImageClass> classes) {
  const auto accesses = calls_to(item, "__cruller_image_class");
  if (accesses.empty()) return;
  const bool has_many = accesses.size() >= many_questions;
  if (has_many) keep_loops_rolled(accesses, item);
  for (ImageClass images : classes) {
    if (!has_many || images != ImageClass::usual)
      set_image_class(clone_function(item, concat(".images", static_cast<unsigned>(images))), images);
  }
  set_image_class(item, ImageClass::any);
}

}  // namespace cruller::jit
