#include "jit/variants/apply_facts.h"

#include <CL/cl.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

#include "common/cpu_abi.h"
#include "common/facts.h"
#include "jit/ir/calls.h"

namespace cruller::jit {
namespace {

using namespace llvm;

using FormatsByArgument = std::map<unsigned, cl_image_format>;

void fix_argument(Argument& argument, const KernelArg& arg, const Fact& fact) {
  IRBuilder<> builder(&*argument.getParent()->getEntryBlock().getFirstInsertionPt());
  Type* type = argument.getType();
  Constant* bits = builder.getIntN(8 * piece_size(arg, fact.subject.offset), fact.value);
  const auto store_piece = [&](Value* whole) {
    builder.CreateAlignedStore(bits, builder.CreateInBoundsPtrAdd(whole, builder.getInt64(fact.subject.offset)),
                               Align(1));
  };
  if (argument.hasByValAttr()) return store_piece(&argument);
  if (CastInst::isBitOrNoopPointerCastable(bits->getType(), type, argument.getParent()->getDataLayout()))
    return argument.replaceAllUsesWith(builder.CreateBitOrPointerCast(bits, type));

  Value* variable = builder.CreateAlloca(type);
  StoreInst* spill = builder.CreateStore(&argument, variable);
  store_piece(variable);
  argument.replaceUsesWithIf(builder.CreateLoad(type, variable), [&](Use& use) { return use.getUser() != spill; });
}

void fix_global_size(Function& kernel, const Fact& fact) {
  for (CallInst* call : calls_to(kernel, "get_global_size")) {
    const auto* dimension = dyn_cast<ConstantInt>(call->getArgOperand(0));
    if (!dimension || dimension->getZExtValue() != fact.subject.index) continue;
    call->replaceAllUsesWith(ConstantInt::get(call->getType(), fact.value));
    call->eraseFromParent();
  }
}

void mark_buffers(Function& kernel, const KernelInfo& info, Attribute attribute) {
  for (const auto& [index, arg] : enumerate(info.args)) {
    if (arg.kind == ArgKind::global || arg.kind == ArgKind::constant) kernel.addParamAttr(index, attribute);
  }
}

/// Nothing for the rarer formats, whose code is slow in any case.
std::optional<uint32_t> pixel_size_of(const cl_image_format& format) {
  const std::map<cl_uint, uint32_t> channels = {{CL_R, 1},     {CL_A, 1},    {CL_INTENSITY, 1}, {CL_LUMINANCE, 1},
                                                {CL_DEPTH, 1}, {CL_RG, 2},   {CL_RA, 2},        {CL_RGBA, 4},
                                                {CL_BGRA, 4},  {CL_ARGB, 4}, {CL_ABGR, 4}};
  const std::map<cl_uint, uint32_t> bytes = {{CL_SNORM_INT8, 1},    {CL_UNORM_INT8, 1},     {CL_SIGNED_INT8, 1},
                                             {CL_UNSIGNED_INT8, 1}, {CL_SNORM_INT16, 2},    {CL_UNORM_INT16, 2},
                                             {CL_SIGNED_INT16, 2},  {CL_UNSIGNED_INT16, 2}, {CL_HALF_FLOAT, 2},
                                             {CL_SIGNED_INT32, 4},  {CL_UNSIGNED_INT32, 4}, {CL_FLOAT, 4}};
  const auto [order, type] = format;
  if (!channels.contains(order) || !bytes.contains(type)) return std::nullopt;
  return channels.at(order) * bytes.at(type);
}

std::optional<uint32_t> view_field(const cl_image_format& format, uint64_t offset) {
  if (offset == offsetof(cpu::ImageView, channel_order)) return format.image_channel_order;
  if (offset == offsetof(cpu::ImageView, channel_type)) return format.image_channel_data_type;
  return offset == offsetof(cpu::ImageView, pixel_size) ? pixel_size_of(format) : std::nullopt;
}

void fix_views(Function& kernel, const FormatsByArgument& formats) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->getType()->isIntegerTy(32)) continue;
    APInt offset(kernel.getDataLayout().getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
    const Value* view =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(kernel.getDataLayout(), offset, true);
    if (!is_call_to(*view, "__cruller_image_view")) continue;
    const auto* image = dyn_cast<Argument>(cast<CallInst>(view)->getArgOperand(0));
    const auto format = image ? formats.find(image->getArgNo()) : formats.end();
    if (format == formats.end()) continue;
    if (const std::optional<uint32_t> value = view_field(format->second, offset.getZExtValue())) {
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), *value));
      load->eraseFromParent();
    }
  }
}

cpu::ImageClass class_of(const FormatsByArgument& formats) {
  const auto all = [&](const auto& test) { return all_of(make_second_range(formats), test); };
  const auto are_bytes = [&](cl_channel_order order) {
    return all([&](const cl_image_format& format) {
      return format.image_channel_order == order &&
             (format.image_channel_data_type == CL_UNORM_INT8 || format.image_channel_data_type == CL_UNSIGNED_INT8);
    });
  };
  const auto is_usual = [](const cl_image_format& format) {
    return is_contained(cpu::usual_channel_types, static_cast<int32_t>(format.image_channel_data_type)) &&
           format.image_channel_order != CL_sRGBA && format.image_channel_order != CL_sBGRA;
  };
  if (are_bytes(CL_R)) return cpu::ImageClass::r8;
  if (are_bytes(CL_RGBA)) return cpu::ImageClass::rgba8;
  return all(is_usual) ? cpu::ImageClass::usual : cpu::ImageClass::any;
}

void fix_formats(Function& kernel, const KernelInfo& info, const FormatsByArgument& formats) {
  fix_views(kernel, formats);
  if (std::ssize(formats) != std::ranges::count(info.args, ArgKind::image, &KernelArg::kind)) return;
  Type* word = Type::getInt32Ty(kernel.getContext());
  replace_calls(*kernel.getParent(), "__cruller_image_class",
                ConstantInt::get(word, static_cast<unsigned>(class_of(formats))));
}

}  // namespace

void apply_facts(Function& kernel, const KernelInfo& info, const Job& job) {
  LLVMContext& context = kernel.getContext();
  FormatsByArgument formats;
  for (const Fact& fact : parse_facts(info, job.options.facts)) {
    const uint32_t index = fact.subject.index;
    switch (fact.subject.kind) {
      case Subject::Kind::argument: fix_argument(*kernel.getArg(index), info.args[index], fact); break;
      case Subject::Kind::format:
        formats[index] = {static_cast<cl_uint>(fact.value), static_cast<cl_uint>(fact.value >> 32)};
        break;
      case Subject::Kind::global_size: fix_global_size(kernel, fact); break;
      case Subject::Kind::group: break;  // The kernel requires that size by now.
      case Subject::Kind::apart: mark_buffers(kernel, info, Attribute::get(context, Attribute::NoAlias)); break;
      case Subject::Kind::aligned:
        mark_buffers(kernel, info, Attribute::getWithAlignment(context, Align(fact_alignment)));
        break;
    }
  }
  if (!formats.empty()) fix_formats(kernel, info, formats);
}

}  // namespace cruller::jit
