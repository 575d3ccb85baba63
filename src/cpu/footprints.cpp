#include "cpu/footprints.h"

#include <algorithm>

#include "common/serial.h"

namespace cruller::cpu {
namespace {

constexpr size_t most_footprints = 8;
/// A shorter run that is written is cleared with the gaps on either side.
constexpr size_t shortest_spared_run = 256;

/// Empty unless each is a whole buffer that nothing has used.
std::vector<Storage*> new_outputs(const cruller::Launch& launch, const KernelInfo& footprint) {
  std::vector<Storage*> outputs;
  for (const Binding& binding : launch.bindings) {
    if (footprint.args[binding.arg].access != Access::write_only) continue;
    if (binding.memory->parent() || !binding.memory->storage().has_leftovers()) return {};
    outputs.push_back(&binding.memory->storage());
  }
  const auto wanted = std::ranges::count(footprint.args, Access::write_only, &KernelArg::access);
  const auto is_bound_once = [&](const Storage* output) {
    return std::ranges::count(launch.bindings, output, [](const Binding& of) { return &of.memory->storage(); }) == 1;
  };
  if (std::ssize(outputs) != wanted || !std::ranges::all_of(outputs, is_bound_once)) return {};
  return outputs;
}

std::string describe(const cruller::Launch& launch, const KernelInfo& footprint, const std::vector<Storage*>& outputs) {
  Writer writer;
  writer(launch.range.dimensions, launch.range.offset, launch.range.global, launch.range.group);
  for (const Storage* output : outputs) writer(output->size());
  for (const KernelArg& arg : footprint.args) {
    if (arg.access == Access::read_only) writer.bytes.append(launch.args, arg.offset, arg.size);
  }
  return std::move(writer.bytes);
}

std::vector<ByteRange> find_gaps(const Storage& marked) {
  const std::string_view bytes(reinterpret_cast<const char*>(marked.host_address()), marked.size());
  std::vector<ByteRange> gaps;
  for (size_t at = 0; (at = bytes.find('\0', at)) != std::string_view::npos;) {
    const size_t end = std::min(bytes.find('\xff', at), bytes.size());
    if (gaps.empty() || at - (gaps.back().offset + gaps.back().size) >= shortest_spared_run) gaps.push_back({at, 0});
    gaps.back().size = end - gaps.back().offset;
    at = end;
  }
  return gaps;
}

}  // namespace

void Footprints::clear_around(const cruller::Launch& launch, const KernelInfo& footprint,
                              const std::function<void()>& mark) {
  const std::vector<Storage*> outputs = new_outputs(launch, footprint);
  if (outputs.empty()) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  std::string description = describe(launch, footprint, outputs);
  const auto known = std::ranges::find(footprints_, description, &Footprint::launch);
  if (known == footprints_.end()) {
    if (footprints_.size() < most_footprints) footprints_.push_back({std::move(description), {}});
  } else if (known->gaps.empty()) {
    mark();  // It finds them cleared, and the launch overwrites its marks.
    std::vector<std::vector<ByteRange>> gaps(outputs.size());
    std::ranges::transform(outputs, gaps.begin(), [](const Storage* output) { return find_gaps(*output); });
    known->gaps = std::move(gaps);
  } else {
    for (size_t i = 0; i < outputs.size(); ++i) outputs[i]->clear_only(known->gaps[i]);
  }
}

}  // namespace cruller::cpu
