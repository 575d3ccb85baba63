#include "jit/passes/describe_kernels.h"

#include <CL/cl.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/calls.h"
#include "jit/ir/module_flags.h"
#include "jit/passes/filled_images.h"

namespace cruller::jit {
namespace {

llvm::StringRef argument_text(const llvm::Argument& argument, const char* kind) {
  const llvm::MDNode* node = argument.getParent()->getMetadata(kind);
  if (!node || argument.getArgNo() >= node->getNumOperands()) return {};
  const auto* text = llvm::dyn_cast<llvm::MDString>(node->getOperand(argument.getArgNo()));
  return text ? text->getString() : llvm::StringRef();
}

uint32_t metadata_number(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

ArgKind argument_kind(const llvm::Argument& argument, const KernelArg& arg) {
  llvm::Type* type = argument.getType();
  if (arg.type_qualifiers & CL_KERNEL_ARG_TYPE_PIPE) return ArgKind::pipe;
  if (arg.base_type_name == "sampler_t" || arg.base_type_name == "queue_t") return ArgKind::sampler;
  if (arg.access != Access::none) return ArgKind::image;
  if (!type->isPointerTy() || argument.hasByValAttr()) return ArgKind::value;
  switch (type->getPointerAddressSpace()) {
    case local_space: return ArgKind::local;
    case constant_space: return ArgKind::constant;
    default: return ArgKind::global;
  }
}

KernelArg describe_argument(const llvm::Argument& argument) {
  KernelArg arg;
  arg.name = argument_text(argument, "kernel_arg_name");
  arg.type_name = argument_text(argument, "kernel_arg_type");
  arg.base_type_name = argument_text(argument, "kernel_arg_base_type");
  arg.access = llvm::StringSwitch<Access>(argument_text(argument, "kernel_arg_access_qual"))
                   .Case("read_only", Access::read_only)
                   .Case("write_only", Access::write_only)
                   .Case("read_write", Access::read_write)
                   .Default(Access::none);
  constexpr std::pair<const char*, uint32_t> qualifiers[] = {{"const", CL_KERNEL_ARG_TYPE_CONST},
                                                             {"restrict", CL_KERNEL_ARG_TYPE_RESTRICT},
                                                             {"volatile", CL_KERNEL_ARG_TYPE_VOLATILE},
                                                             {"pipe", CL_KERNEL_ARG_TYPE_PIPE}};
  for (const auto& [word, bit] : qualifiers) {
    if (argument_text(argument, "kernel_arg_type_qual").contains(word)) arg.type_qualifiers |= bit;
  }
  arg.kind = argument_kind(argument, arg);
  if (has_flag(*argument.getParent()->getParent(), large_buffers_flag)) arg.type_qualifiers |= takes_large_buffers;
  if (arg.kind == ArgKind::image) arg.type_qualifiers |= image_facts(argument, arg).bits();
  return arg;
}

std::string hinted_type_name(const llvm::MDNode& hint) {
  llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const unsigned size = llvm::Log2_32(type->getScalarSizeInBits() / 8);
  constexpr const char* integers[] = {"char", "short", "int", "long"};
  constexpr const char* floats[] = {"", "half", "float", "double"};
  std::string name =
      type->isFPOrFPVectorTy() ? floats[size] : concat(metadata_number(hint, 1) ? "" : "u", integers[size]);
  if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) name += concat(vector->getNumElements());
  return name;
}

void describe_attributes(const llvm::Function& function, KernelInfo& kernel) {
  auto add = [&](const char* name, const std::string& value) {
    kernel.attributes += concat(kernel.attributes.empty() ? "" : " ", name, "(", value, ")");
  };
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"}) {
    if (const llvm::MDNode* size = function.getMetadata(name)) {
      add(name, concat(metadata_number(*size, 0), ",", metadata_number(*size, 1), ",", metadata_number(*size, 2)));
    }
  }
  if (const llvm::MDNode* size = function.getMetadata("reqd_work_group_size")) {
    for (unsigned d = 0; d < 3; ++d) kernel.required_group_size[d] = metadata_number(*size, d);
  }
  if (const llvm::MDNode* hint = function.getMetadata("vec_type_hint")) add("vec_type_hint", hinted_type_name(*hint));
  if (const llvm::MDNode* size = function.getMetadata("intel_reqd_sub_group_size")) {
    kernel.required_sub_group_size = metadata_number(*size, 0);
    add("intel_reqd_sub_group_size", concat(kernel.required_sub_group_size));
  }
  kernel.needs_uniform_groups = function.getFnAttribute("uniform-work-group-size").getValueAsString() != "false";
}

}  // namespace

std::vector<KernelInfo> describe_kernels(const llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  std::vector<KernelInfo> kernels;
  for (const llvm::Function& function : module) {
    if (!is_kernel(function)) continue;
    KernelInfo& kernel = kernels.emplace_back();
    kernel.name = function.getName();
    describe_attributes(function, kernel);
    for (const llvm::Argument& argument : function.args()) {
      KernelArg& arg = kernel.args.emplace_back(describe_argument(argument));
      llvm::Align alignment(sizeof(uint64_t));
      arg.size = sizeof(uint64_t);
      if (arg.kind == ArgKind::value) {
        llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
        alignment = std::max(layout.getABITypeAlign(type), argument.getParamAlign().valueOrOne());
        arg.size = layout.getTypeAllocSize(type);
      }
      arg.offset = llvm::alignTo(kernel.arg_block_size, alignment);
      kernel.arg_block_size = arg.offset + arg.size;
    }
  }
  return kernels;
}

}  // namespace cruller::jit
