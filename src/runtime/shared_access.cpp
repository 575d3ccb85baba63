#include "runtime/shared_access.h"

#include <linux/dma-buf.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/image_facts.h"
#include "common/settings.h"
#include "runtime/system.h"

namespace cruller {
namespace {

Use use_of_target(const Place& to, const Size3& extent) {
  return to.memory && volume(extent) == to.memory->storage().size() ? Use::overwrite : Use::update;
}

/// Whether a launch is sure to write every pixel of a binding, and reads none.
bool fills(const Launch& launch, const Binding& binding) {
  const std::vector<KernelArg>& args = launch.kernel().args;
  const ImageFacts facts = ImageFacts::of(args[binding.arg].type_qualifiers);
  const auto shares_storage = [&](const Binding& other) {
    return &other.memory->storage() == &binding.memory->storage();
  };
  if (!facts.is_filled || binding.memory->parent() || std::ranges::count_if(launch.bindings, shares_storage) > 1)
    return false;
  for (int axis = 0; axis < 2; ++axis) {
    const size_t size = binding.memory->image()->size[axis];
    if (launch.range.offset[axis] != 0 || launch.range.global[axis] < size) return false;
    if (facts.bounds[axis] == 0) continue;
    const uint32_t index = facts.bounds[axis] - 1;
    const auto image = std::ranges::find(launch.bindings, index, &Binding::arg);
    int32_t bound = 0;
    if (image == launch.bindings.end()) {
      std::memcpy(&bound, &launch.args[args.at(index).offset], sizeof bound);
    } else if (image->memory->image()) {
      bound = static_cast<int32_t>(image->memory->image()->size[axis]);
    }
    if (std::cmp_less(bound, size)) return false;
  }
  return true;
}

bool is_shared(const Storage& storage) { return storage.original || storage.traits().descriptor >= 0; }

}  // namespace

SharedAccess::SharedAccess(const Command& command, const Device& device) {
  if (const auto* launch = std::get_if<Launch>(&command)) {
    for (const Binding& binding : launch->bindings) {
      if (is_shared(binding.memory->storage()))
        add(binding.memory.get(), fills(*launch, binding) ? Use::overwrite : binding.use,
            !device.limits().imports_dma_bufs);
    }
  } else if (const auto* copy = std::get_if<Copy>(&command)) {
    add(copy->from.memory.get(), Use::read);
    add(copy->to.memory.get(), use_of_target(copy->to, copy->extent));
  } else if (const auto* fill = std::get_if<Fill>(&command)) {
    add(fill->to.memory.get(), use_of_target(fill->to, fill->extent));
  }
}

SharedAccess::~SharedAccess() {
  for (const auto [descriptor, writes] : started_) {
    try {
      sync_dma_buf(descriptor, DMA_BUF_SYNC_END, writes);
    } catch (const Error& error) {
      log_line("api", error.what());
    }
  }
}

bool SharedAccess::is_needed(const Launch& launch) {
  return std::ranges::any_of(launch.bindings,
                             [](const Binding& binding) { return is_shared(binding.memory->storage()); });
}

void SharedAccess::add(const Memory* memory, Use use, bool by_processor) {
  if (!memory) return;
  const Storage& storage = memory->storage();
  if (storage.original) storage.original->prepare(use);
  if (!by_processor || storage.traits().descriptor < 0 || storage.traits().y_tiled || storage.acquired) return;
  sync_dma_buf(storage.traits().descriptor, DMA_BUF_SYNC_START, use != Use::read);
  started_.push_back({storage.traits().descriptor, use != Use::read});
}

}  // namespace cruller
