#include "drm/gen_stream.h"

#include <algorithm>
#include <cstddef>

#include "common/kernel_io.h"
#include "drm/gen_memory.h"
#include "runtime/printf.h"

namespace cruller::drm {
namespace {

// The most that one launch adds to each heap.
constexpr size_t launch_command_room = 8 << 10;
constexpr size_t launch_surface_room = 20 << 10;
constexpr size_t launch_dynamic_room = 768 << 10;

}  // namespace

void GenStream::launch(const Launch& launch, Counters& counters) {
  if (batch_.commands.room() < launch_command_room || batch_.surfaces.room() < launch_surface_room ||
      batch_.dynamic.room() < launch_dynamic_room)
    finish();
  try {
    if (!batch_.is_open()) start_batch();
    record(launch, counters);
    if (launch.kernel().uses_printf) print(launch);
  } catch (...) {
    batch_.discard();  // It may end in half a command. The queue fails all the launches that it held.
    printf_buffer_ = nullptr;
    throw;
  }
}

void GenStream::start_batch() {
  batch_.open();
  emit_batch_start(batch_);
  window_surface_ = add_window_surface(batch_);
  sampler_table_ = add_sampler_table(batch_);
  has_local_memory_.reset();
  front_end_ = {};
  launches_.clear();
}

std::vector<uint32_t> GenStream::bind(const Launch& launch, Inputs& inputs) {
  const auto on_gpu = [this](const Memory& memory, Use use) -> const GenMemory& {
    return static_cast<GenMemory&>(memory.storage().on_device(device_, memory.range(), use));
  };
  std::vector<uint32_t> surfaces{window_surface_};
  for (const Binding& binding : launch.bindings) {
    const KernelArg& arg = launch.kernel().args[binding.arg];
    const GenMemory& memory = on_gpu(*binding.memory, binding.use);
    if (arg.kind == ArgKind::image) {
      surfaces.push_back(add_image_surface(batch_, memory.surface_of(*binding.memory), binding.use != Use::read));
      inputs.add_image(*binding.memory->image());
    } else {
      inputs.set_address(sizeof(gen::Launch) + arg.offset, memory.address_of(*binding.memory, binding.offset));
    }
  }
  for (const Ref<Memory>& memory : launch.reachable)
    batch_.use(on_gpu(*memory, Use::update).address_of(*memory, 0).object);

  inputs.set_address(offsetof(gen::Launch, data_address),
                     static_cast<const GenModule&>(*launch.module).use_data(batch_));
  if (launch.kernel().uses_printf) {
    if (!printf_buffer_) {
      PrintfHeader header{};
      start_printf_buffer(reinterpret_cast<std::byte*>(&header));
      printf_buffer_ = gpu_.create(printf_buffer_size);
      printf_buffer_->write(0, std::as_bytes(std::span(&header, 1)));
    }
    inputs.set_address(offsetof(gen::Launch, printf_address), {printf_buffer_});
  }
  return surfaces;
}

void GenStream::set_pipeline_state(const gen::KernelCode& code, const Walker& walker) {
  if (const bool local = walker.local_memory_size > 0; has_local_memory_ != local) {
    emit_l3_partition(batch_, local);
    has_local_memory_ = local;
    front_end_ = {};  // Its URB lives in the L3 cache.
  }
  FrontEnd wanted = front_end_;
  wanted.threads = gpu_.threads();
  if (!gpu_.generation().has_indirect_data)
    wanted.curbe_registers = std::max(wanted.curbe_registers, walker.payload_size / gen::register_size);
  if (code.scratch_size > 0) {
    const auto [scratch_code, per_thread] = encode_scratch_size(gpu_.design(), code.scratch_size);
    const size_t size =
        size_t{per_thread} * std::max(gpu_.threads(), gpu_.chip().subslices * gpu_.design().thread_ids_per_subslice);
    if (!scratch_ || scratch_->size() < size) scratch_ = gpu_.create(size);
    wanted.scratch = scratch_;
    wanted.scratch_code = scratch_code;
  }
  if (wanted != front_end_) emit_front_end(batch_, front_end_ = wanted);
}

void GenStream::record(const Launch& launch, Counters& counters) {
  const auto& module = static_cast<const GenModule&>(*launch.module);
  const gen::KernelCode& code = module.code(launch.kernel_index);
  Inputs inputs(launch);
  const std::vector<uint32_t> surfaces = bind(launch, inputs);
  inputs.copy_arguments(batch_.dynamic, code, launch.args.size());
  Walker walker{.kernel = module.entry(launch.kernel_index),
                .binding_table = add_binding_table(batch_, surfaces),
                .surface_count = static_cast<uint32_t>(surfaces.size()),
                .sampler_table = sampler_table_,
                .sampler_count = code.uses_sampler ? static_cast<uint32_t>(gen::sampler_table.size()) : 0,
                .local_memory_size = static_cast<uint32_t>(launch.local_memory_size),
                .uses_barrier = code.uses_barrier,
                .fences_images = gen::fences_images(launch.kernel()) && gpu_.generation().has_image_fence,
                .simd_width = launch.kernel().simd_width};
  for (const auto& [shape, groups] : split_range(launch.range)) {
    walker.groups = groups;
    walker.work_items = shape.local_size[0] * shape.local_size[1] * shape.local_size[2];
    inputs.set_shape(shape);
    inputs.add_payload(batch_, code, shape.local_size, walker);
    // The sampler's cache does not see what earlier walkers of this batch wrote.
    if (surfaces.size() > 1 && has_local_memory_.has_value()) emit_pipe_control(batch_, texture_cache_invalidation);
    set_pipeline_state(code, walker);
    emit_walker(batch_, walker);
    counters.threads += uint64_t{walker.threads()} * groups[0] * groups[1] * groups[2];
  }
  launches_.push_back(&counters);
}

void GenStream::print(const Launch& launch) {
  finish();
  PrintfHeader header{};
  printf_buffer_->read(0, std::as_writable_bytes(std::span(&header, 1)));
  std::vector<std::byte> used(std::min(sizeof header + header.used, printf_buffer_size));
  printf_buffer_->read(0, used);
  print_printf_buffer(used.data(), launch.module->binary().printf_strings);
  printf_buffer_->write(0, used);
}

void GenStream::finish() {
  if (!batch_.is_open()) return;
  emit_batch_end(batch_);
  const Node::Tally before = gpu_.node().tally();
  front_end_ = {};
  batch_.run(time_limit_);
  if (launches_.size() != 1) return;
  const Node::Tally after = gpu_.node().tally();
  launches_[0]->instructions = after.instructions - before.instructions;
  launches_[0]->sends = after.sends - before.sends;
  launches_[0]->bytes_moved = after.bytes - before.bytes;
}

}  // namespace cruller::drm
