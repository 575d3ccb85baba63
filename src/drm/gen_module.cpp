#include "drm/gen_module.h"

#include <algorithm>
#include <cstring>

#include "common/serial.h"
#include "runtime/system.h"

namespace cruller::drm {
namespace {

/// Slack on both sides of the data, for kernels that read a little outside a table.
constexpr uint32_t data_slack = page_size;

}  // namespace

gen::KernelCode checked_kernel_code(const KernelInfo& kernel) {
  auto code = decode<gen::KernelCode>(kernel.device_data, "a kernel's description");
  const size_t images = std::ranges::count(kernel.args, ArgKind::image, &KernelArg::kind);
  const size_t inputs = divide_up(sizeof(gen::Launch) + kernel.arg_block_size + images * sizeof(gen::ImageInfo), 4);
  const bool sound =
      (kernel.simd_width == 8 || kernel.simd_width == 16 || kernel.simd_width == 32) && code.entry % 64 == 0 &&
      code.local_id_count <= 3 && !code.constants.empty() &&
      std::ranges::max(code.constants) < inputs + code.literals.size() &&
      std::ranges::all_of(
          kernel.args, [](const KernelArg& arg) { return arg.kind == ArgKind::value || arg.offset % 4 == 0; });
  if (!sound) throw Error("the description of kernel ", kernel.name, " makes no sense");
  return code;
}

GenModule::GenModule(Gpu& gpu, std::shared_ptr<const ProgramBinary> program)
    : Module(std::move(program)), paces_(binary().kernels.size()) {
  auto image = decode<gen::CodeImage>(binary().code, "the program's code");
  for (const KernelInfo& kernel : binary().kernels) {
    kernels_.push_back(checked_kernel_code(kernel));
    if (kernels_.back().entry >= image.instructions.size())
      throw Error("kernel ", kernel.name, " lies outside the code");
  }
  if (!image.instructions.empty()) {
    instructions_ = gpu.create(image.instructions.size());
    instructions_->write(0, std::as_bytes(std::span(image.instructions)));
  }

  if (image.data.size() > image.data_size) throw Error("the sizes of the program's data make no sense");
  if (image.data_size == 0) return;
  data_ = gpu.create(size_t{image.data_size} + 2 * data_slack);
  // Kernels may keep a variable's address anywhere, so only constants can follow their object when it moves.
  const bool has_variables = binary().global_variable_size > 0;
  if (has_variables) gpu.anchor(data_);
  for (const uint32_t place : image.data_fixups) {
    uint32_t value = 0;
    if (size_t{place} + sizeof value > image.data_size) throw Error("a fixup lies outside the program's data");
    image.data.resize(std::max(image.data.size(), place + sizeof value));
    std::memcpy(&value, &image.data[place], sizeof value);
    if (!has_variables) fixups_.emplace_back(data_slack + place, data_slack + value);
    value += data_->address() + data_slack;
    std::memcpy(&image.data[place], &value, sizeof value);
  }
  data_->write(data_slack, std::as_bytes(std::span(image.data)));
}

Address GenModule::use_data(Batch& batch) const {
  if (!data_) return {};
  batch.use(data_, fixups_);
  return {data_, data_slack};
}

}  // namespace cruller::drm
