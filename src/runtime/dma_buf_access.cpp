#include "runtime/dma_buf_access.h"

#include <linux/dma-buf.h>

#include "common/settings.h"
#include "runtime/system.h"

namespace cruller {

DmaBufAccess::DmaBufAccess(const Command& command, const Device& device) {
  if (const auto* launch = std::get_if<Launch>(&command)) {
    if (device.limits().imports_dma_bufs) return;
    for (const Binding& binding : launch->bindings) add(binding.memory.get(), binding.use != Use::read);
  } else if (const auto* copy = std::get_if<Copy>(&command)) {
    add(copy->from.memory.get(), false);
    add(copy->to.memory.get(), true);
  } else if (const auto* fill = std::get_if<Fill>(&command)) {
    add(fill->to.memory.get(), true);
  }
}

DmaBufAccess::~DmaBufAccess() {
  for (const auto [descriptor, writes] : started_) {
    try {
      sync_dma_buf(descriptor, DMA_BUF_SYNC_END, writes);
    } catch (const Error& error) {
      log_line("api", error.what());
    }
  }
}

void DmaBufAccess::add(const Memory* memory, bool writes) {
  if (!memory) return;
  const Storage& storage = memory->storage();
  if (storage.traits().descriptor < 0 || storage.traits().y_tiled || storage.acquired) return;
  sync_dma_buf(storage.traits().descriptor, DMA_BUF_SYNC_START, writes);
  started_.push_back({storage.traits().descriptor, writes});
}

}  // namespace cruller
