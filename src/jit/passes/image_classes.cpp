#include "jit/passes/image_classes.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/passes/item_function.h"

namespace cruller::jit {
namespace {

using namespace llvm;

std::string class_suffix(ImageClass images) { return concat(".images", static_cast<unsigned>(images)); }

void set_image_class(Function& item, ImageClass images) {
  replace_calls(item, "__cruller_image_class", ConstantInt::get(Type::getInt32Ty(item.getContext()), static_cast<unsigned>(images)));
}

}  // namespace

void specialise_for_images(Function& item, ArrayRef<ImageClass> classes) {
  if (calls_to(item, "__cruller_image_class").empty()) return;
  for (ImageClass images : classes) set_image_class(clone_function(item, class_suffix(images)), images);
  set_image_class(item, ImageClass::any);
}

SmallVector<std::pair<Function*, ImageClass>> image_specialisations(Function& item) {
  SmallVector<std::pair<Function*, ImageClass>> found;
  for (ImageClass images : {ImageClass::r8, ImageClass::rgba8, ImageClass::usual}) {
    if (Function* copy = item.getParent()->getFunction(item.getName().str() + class_suffix(images)))
      found.emplace_back(copy, images);
  }
  return found;
}

}  // namespace cruller::jit
