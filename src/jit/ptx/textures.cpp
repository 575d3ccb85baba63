#include "jit/ptx/textures.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "jit/ir/calls.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr std::string_view has_textures_name = "__cruller_ptx_has_textures", texture_name = "__cruller_ptx_texture",
                           sample_name = "__cruller_ptx_sample", sample_integers_name = "__cruller_ptx_sample_integers";

Argument* argument_under_casts(Value* value) {
  while (auto* conversion = dyn_cast<CastInst>(value)) value = conversion->getOperand(0);
  return dyn_cast<Argument>(value);
}

}  // namespace

bool is_texture_primitive(std::string_view name) {
  return is_contained({has_textures_name, texture_name, sample_name, sample_integers_name}, name);
}

bool is_texture_read(const Instruction& instruction) {
  return is_call_to(instruction, sample_name) || is_call_to(instruction, sample_integers_name);
}

void split_off_textures(Function& item) {
  if (calls_to(item, has_textures_name).empty()) return;
  Function& copy = clone_function(item, ".textured");
  set_note(copy, Note::textured, true);
  for (Function* version : {&item, &copy}) {
    replace_calls(*version, has_textures_name, ConstantInt::getBool(item.getContext(), version == &copy));
    run_passes(*version, {Stock::simplify_cfg});
  }
  for (Instruction& instruction : instructions(copy)) {
    if (!is_texture_read(instruction) && !is_call_to(instruction, texture_name)) continue;
    // So that LLVM may merge and move them.
    cast<CallInst>(instruction).removeFnAttr(Attribute::Convergent);
    cast<CallInst>(instruction).getCalledFunction()->setNotConvergent();
  }
}

std::optional<std::vector<ptx::Texture>> number_textures(Function& item) {
  std::vector<ptx::Texture> textures;
  for (CallInst* call : calls_to(item, texture_name)) {
    const Argument* image = argument_under_casts(call->getArgOperand(0));
    const Argument* given = argument_under_casts(call->getArgOperand(1));
    const auto* fixed = dyn_cast<ConstantInt>(call->getArgOperand(1));
    const auto* is_whole = dyn_cast<ConstantInt>(call->getArgOperand(2));
    if (!image || !is_whole || !(fixed || (given && given->getType()->isPointerTy()))) return std::nullopt;
    const ptx::Texture texture{image->getArgNo(),
                               fixed ? static_cast<uint32_t>(fixed->getZExtValue()) : given->getArgNo(), !fixed,
                               is_whole->isOne()};
    const size_t number = find(textures, texture) - textures.begin();
    if (number == textures.size()) textures.push_back(texture);
    call->setArgOperand(0, Constant::getNullValue(call->getArgOperand(0)->getType()));
    call->setArgOperand(1, IRBuilder<>(call).getInt32(number));
  }
  return textures;
}

void bind_textures(Function& entry, size_t count) {
  for (CallInst* call : calls_to(entry, texture_name)) {
    call->replaceAllUsesWith(
        entry.getArg(entry.arg_size() - count + cast<ConstantInt>(call->getArgOperand(1))->getZExtValue()));
    call->eraseFromParent();
  }
}

void select_texture_reads(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!is_texture_read(instruction)) continue;
    auto& call = cast<CallInst>(instruction);
    IRBuilder<> builder(&call);
    Type* channel = call.getType()->getScalarType();
    auto* type =
        FunctionType::get(StructType::get(channel, channel, channel, channel), call.getFunctionType()->params(), false);
    InlineAsm* tex =
        channel->isFloatTy()
            ? InlineAsm::get(type, "tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];", "=f,=f,=f,=f,l,f,f", false)
            : InlineAsm::get(type, "tex.2d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];", "=r,=r,=r,=r,l,f,f", false);
    CallInst* channels = builder.CreateCall(tex, SmallVector<Value*>(call.args()));
    channels->setDoesNotAccessMemory();
    Value* texel = PoisonValue::get(call.getType());
    for (unsigned i = 0; i < 4; ++i)
      texel = builder.CreateInsertElement(texel, builder.CreateExtractValue(channels, i), i);
    call.replaceAllUsesWith(texel);
    call.eraseFromParent();
  }
}

}  // namespace cruller::jit
