#include "drm/gen_stream.h"

#include <algorithm>
#include <cstddef>
#include <set>

#include "common/kernel_io.h"
#include "common/text.h"
#include "drm/gen_memory.h"
#include "runtime/printf.h"

namespace cruller::drm {
namespace {

// The most that one slice, and the batch's end, add to each heap.
constexpr size_t slice_command_room = 2 << 10;
constexpr size_t slice_surface_room = 20 << 10;
constexpr size_t slice_dynamic_room = 128 << 10;

Pace& pace_of(const Launch& launch) { return static_cast<const GenModule&>(*launch.module).pace(launch.kernel_index); }

bool is_written_image(const KernelArg& arg) { return arg.kind == ArgKind::image && arg.access != Access::read_only; }

uint32_t threads_in_group(const Launch& launch, const Slice& slice) {
  const auto& [x, y, z] = slice.shape.local_size;
  return divide_up(x * y * z, launch.kernel().simd_width);
}

}  // namespace

void GenStream::launch(const Launch& launch, Counters& counters) {
  try {
    pace_of(launch).expect(launch);
    for (const Slice& whole : split_range(launch.range)) record_in_slices(launch, counters, whole);
    if (launch.kernel().uses_printf) print(launch);
  } catch (...) {
    batch_.discard();  // It may end in half a command. The queue fails all the launches that it held.
    printf_buffer_ = nullptr;
    throw;
  }
}

bool GenStream::has_room() const {
  return batch_.commands.room() >= slice_command_room && batch_.surfaces.room() >= slice_surface_room &&
         batch_.dynamic.room() >= slice_dynamic_room;
}

void GenStream::record_in_slices(const Launch& launch, Counters& counters, const Slice& whole) {
  const Pace& pace = pace_of(launch);
  const unsigned wave = gpu_.threads();
  const uint32_t group_threads = threads_in_group(launch, whole);
  for (uint64_t done = 0; done < whole.group_count();) {
    if (!batch_.is_open()) start_batch();
    // Less than a wave would end no sooner.
    const uint64_t least = std::clamp<uint64_t>(wave / group_threads, 1, whole.group_count() - done);
    const double left_ns = batch_budget_ns - planned_ns_;
    if (!has_room() || (!launches_.empty() && pace.cost_ns(least * group_threads, wave) > left_ns)) {
      finish();
      continue;
    }
    const Slice slice = whole.part(done, std::max(least, pace.threads_within(left_ns, wave) / group_threads));
    record(launch, counters, slice);
    planned_ns_ += pace.cost_ns(slice.group_count() * group_threads, wave);
    done += slice.group_count();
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
  planned_ns_ = 0;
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

void GenStream::record(const Launch& launch, Counters& counters, const Slice& slice) {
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
                .writes_images = std::ranges::any_of(launch.kernel().args, is_written_image),
                .simd_width = launch.kernel().simd_width,
                .work_items = slice.shape.local_size[0] * slice.shape.local_size[1] * slice.shape.local_size[2],
                .groups = slice.groups};
  inputs.set_shape(slice.shape);
  inputs.add_payload(batch_, code, slice.shape.local_size, walker);
  // The sampler's cache does not see what earlier walkers of this batch wrote.
  if (surfaces.size() > 1 && !launches_.empty()) emit_pipe_control(batch_, texture_cache_invalidation);
  set_pipeline_state(code, walker);
  if (launches_.empty() || launches_.back().launch != &launch) {
    emit_clock_reading(batch_);
    launches_.push_back({&launch, &counters, 0});
  }
  emit_walker(batch_, walker);
  launches_.back().threads += walker.threads() * slice.group_count();
  counters.threads += walker.threads() * slice.group_count();
}

void GenStream::print(const Launch& launch) {
  finish();
  PrintfHeader header{};
  printf_buffer_->read(0, std::as_writable_bytes(std::span(&header, 1)));
  std::vector<std::byte> used(std::min(sizeof header + header.used, printf_buffer_size));
  printf_buffer_->read(0, used);
  print_printf_buffer(used.data(), launch.module->binary().printf_strings, requests);
  printf_buffer_->write(0, used);
}

void GenStream::run_batch() {
  try {
    batch_.run(time_limit_);
  } catch (const Hang& hang) {
    std::set<std::string> names;
    for (const Timed& timed : launches_) {
      names.insert(timed.launch->kernel().name);
      pace_of(*timed.launch).forget();
    }
    fail(CL_OUT_OF_RESOURCES, hang.what(), " (in ", join(names, " or "),
         "); what the batch wrote is undefined, and later commands get a new GPU context");
  }
}

void GenStream::finish() {
  if (!batch_.is_open()) return;
  emit_clock_reading(batch_);
  if (has_local_memory_ == true && !gpu_.isolates_contexts()) emit_l3_partition(batch_, false);
  emit_batch_end(batch_);
  const Node::Tally before = gpu_.node().tally();
  front_end_ = {};
  run_batch();
  for (size_t i = 0; i < launches_.size(); ++i)
    pace_of(*launches_[i].launch).observe(launches_[i].threads, batch_.elapsed_ns(i), gpu_.threads());
  if (launches_.size() != 1) return;
  const Node::Tally after = gpu_.node().tally();
  Counters& counters = *launches_[0].counters;
  counters.instructions += after.instructions - before.instructions;
  counters.sends += after.sends - before.sends;
  counters.bytes_moved += after.bytes - before.bytes;
}

}  // namespace cruller::drm
