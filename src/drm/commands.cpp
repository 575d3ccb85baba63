#include "drm/commands.h"

#include <algorithm>
#include <bit>

#include "common/gen_abi.h"
#include "runtime/arithmetic.h"
#include "runtime/opencl.h"

namespace cruller::drm {
namespace {

struct Opcode {
  uint16_t high_word;
  std::array<uint8_t, 3> dwords;  ///< In each Layout.
};

constexpr Opcode MI_BATCH_BUFFER_END{0x0500, {1, 1, 1}};
constexpr Opcode MI_MATH{0x0d00, {5, 5, 5}};  // With four instructions.
constexpr Opcode MI_LOAD_REGISTER_IMM{0x1100, {3, 3, 3}};
constexpr Opcode MI_STORE_REGISTER_MEM{0x1200, {3, 4, 4}};
constexpr Opcode MI_LOAD_REGISTER_REG{0x1500, {3, 3, 3}};
constexpr Opcode STATE_BASE_ADDRESS{0x6101, {10, 16, 19}};
constexpr Opcode PIPELINE_SELECT{0x6904, {1, 1, 1}};
constexpr Opcode MEDIA_VFE_STATE{0x7000, {8, 9, 9}};
constexpr Opcode MEDIA_CURBE_LOAD{0x7001, {4, 4, 4}};
constexpr Opcode MEDIA_INTERFACE_DESCRIPTOR_LOAD{0x7002, {4, 4, 4}};
constexpr Opcode MEDIA_STATE_FLUSH{0x7004, {2, 2, 2}};
constexpr Opcode GPGPU_WALKER{0x7105, {11, 15, 15}};
constexpr Opcode PIPE_CONTROL{0x7a00, {5, 6, 6}};

constexpr Field whole_dword(int gen7, int gen8) {
  return {static_cast<int8_t>(gen7), static_cast<int8_t>(gen8), 0, 32};
}

Packet command(Batch& batch, const Opcode& opcode) {
  const unsigned dwords = opcode.dwords[static_cast<int>(batch.generation().layout)];
  Packet packet(batch.commands, batch.generation(), dwords, 4);
  packet.set(whole_dword(0, 0), uint32_t{opcode.high_word} << 16 | (dwords > 1 ? dwords - 2 : 0));
  return packet;
}

void load_register(Batch& batch, uint32_t offset, uint32_t value) {
  constexpr Field register_offset = whole_dword(1, 1);
  constexpr Field data_dword = whole_dword(2, 2);
  command(batch, MI_LOAD_REGISTER_IMM).set(register_offset, offset).set(data_dword, value);
}

void copy_register(Batch& batch, uint32_t from, uint32_t to) {
  command(batch, MI_LOAD_REGISTER_REG).set(whole_dword(1, 1), from).set(whole_dword(2, 2), to);
}

/// WaDisableLSQCROPERFforOCL: a kernel that reads what it wrote to an image must run with this shortcut of the L3
/// cache turned off. The register's other bits are i915's.
void set_read_only_shortcut(Batch& batch, bool enabled) {
  constexpr uint32_t L3SQCREG4 = 0xb118;
  constexpr uint32_t lqsc_ro_perf_disable = 1 << 27;
  constexpr uint32_t CS_GPR0 = 0x2600;
  constexpr uint32_t CS_GPR1 = 0x2608;
  enum : uint16_t { R0, R1, SRCA = 0x20, SRCB, ACCU = 0x31, LOAD = 0x080, AND = 0x102, OR, STORE = 0x180 };
  const auto alu = [](uint32_t opcode, uint32_t a = 0, uint32_t b = 0) { return opcode << 20 | a << 10 | b; };
  copy_register(batch, L3SQCREG4, CS_GPR0);
  load_register(batch, CS_GPR1, enabled ? ~lqsc_ro_perf_disable : lqsc_ro_perf_disable);
  command(batch, MI_MATH)
      .set(whole_dword(1, 1), alu(LOAD, SRCA, R0))
      .set(whole_dword(2, 2), alu(LOAD, SRCB, R1))
      .set(whole_dword(3, 3), alu(enabled ? AND : OR))
      .set(whole_dword(4, 4), alu(STORE, R0, ACCU));
  copy_register(batch, CS_GPR0, L3SQCREG4);
}

/// MEDIA_CURBE_LOAD and MEDIA_INTERFACE_DESCRIPTOR_LOAD.
void load_dynamic_state(Batch& batch, const Opcode& opcode, uint32_t offset, uint32_t size) {
  constexpr Field total_length{2, 2, 0, 17};
  constexpr Field data_start_address = whole_dword(3, 3);
  command(batch, opcode).set(total_length, size).set(data_start_address, offset);
}

constexpr uint32_t all_read_caches = state_cache_invalidation | constant_cache_invalidation |
                                     texture_cache_invalidation | instruction_cache_invalidation;

void select_gpgpu(Batch& batch) {
  constexpr Field pipeline_selection{0, 0, 0, 2};
  constexpr Field media_sampler_dop_clock_gate_enable{-1, 0, 4, 1};
  constexpr Field mask_bits{-1, 0, 8, 8};
  constexpr uint32_t gpgpu = 2;
  // PIPELINE_SELECT's programming note asks for a stalling flush, and then an invalidation, ahead of it.
  emit_pipe_control(batch, render_target_cache_flush | depth_cache_flush | dc_flush | command_streamer_stall);
  emit_pipe_control(batch, all_read_caches);
  Packet select = command(batch, PIPELINE_SELECT);
  select.set(pipeline_selection, gpgpu);
  if (batch.generation().masks_pipeline_select) select.set(media_sampler_dop_clock_gate_enable, 1).set(mask_bits, 0x13);
}

void set_base_addresses(Batch& batch) {
  struct Base {
    int8_t gen7_dword;
    int8_t gen8_dword;
    Address address;
  };
  // General state (scratch memory) and instructions are reached by their plain addresses.
  const Base bases[] = {{1, 1, {}},
                        {2, 4, batch.surfaces.start()},
                        {3, 6, batch.dynamic.start()},
                        {4, 8, batch.dynamic.start()},
                        {5, 10, {}}};
  const uint32_t mocs = batch.design().memory_control;
  Packet packet = command(batch, STATE_BASE_ADDRESS);
  packet.set({1, -1, 4, 4}, mocs).set({-1, 3, 16, 7}, mocs);  // Stateless Data Port Access MOCS.
  for (const auto& [gen7, gen8, address] : bases) {
    const Field modify_enable{gen7, gen8, 0, 1};
    packet.set(modify_enable, 1)
        .set({gen7, -1, 8, 4}, mocs)
        .set({-1, gen8, 4, 7}, mocs)
        .point({gen7, gen8, 12, 20}, address);
  }
  // Four upper bounds on Gen7, and four sizes later: the largest, with Modify Enable.
  for (int i = 0; i < 4; ++i) packet.set(whole_dword(6 + i, 12 + i), 0xfffff001);
  emit_pipe_control(batch, all_read_caches);
}

uint32_t encode_local_memory_size(const Design& design, uint32_t size) {
  if (size == 0) return 0;
  const uint32_t kilobytes = std::bit_ceil<uint32_t>(divide_up(size, 1024));
  return design.generation.doubles_local_memory ? std::bit_width(kilobytes) : divide_up(kilobytes, 4);
}

uint32_t add_interface_descriptor(Batch& batch, const Walker& walker) {
  constexpr Field kernel_start_pointer{0, 0, 6, 26};
  constexpr Field denorm_mode{-1, 2, 19, 1};
  constexpr Field sampler_count{2, 3, 2, 3};
  constexpr Field sampler_state_pointer{2, 3, 5, 27};
  constexpr Field binding_table_entry_count{3, 4, 0, 5};
  constexpr Field binding_table_pointer{3, 4, 5, 11};
  constexpr Field constant_urb_entry_read_length{4, 5, 16, 16};
  constexpr Field number_of_threads_in_group{5, 6, 0, 8};
  constexpr Field shared_local_memory_size{5, 6, 16, 5};
  constexpr Field barrier_enable{5, 6, 21, 1};
  constexpr Field cross_thread_constant_data_read_length{-1, 7, 0, 8};
  return Packet(batch.dynamic, batch.generation(), 8, 64)
      .point(kernel_start_pointer, walker.kernel)
      .set(denorm_mode, 1)
      .set(sampler_count, divide_up(walker.sampler_count, 4))
      .set_offset(sampler_state_pointer, walker.sampler_table)
      .set(binding_table_entry_count, std::min(walker.surface_count, 31U))
      .set_offset(binding_table_pointer, walker.binding_table)
      .set(constant_urb_entry_read_length, walker.per_thread_registers)
      .set(number_of_threads_in_group, walker.threads())
      .set(shared_local_memory_size, encode_local_memory_size(batch.design(), walker.local_memory_size))
      .set(barrier_enable, walker.uses_barrier)
      .set(cross_thread_constant_data_read_length, walker.cross_thread_registers)
      .offset();
}

}  // namespace

std::pair<uint32_t, uint32_t> encode_scratch_size(const Design& design, uint32_t size) {
  const auto [unit, most, doubles] = design.generation.scratch;
  require(size <= gen::max_scratch_size, CL_OUT_OF_RESOURCES, "the kernel needs ", size,
          " bytes of private memory for each thread, and ", design.name, " gives up to ", gen::max_scratch_size);
  // Beyond the most that the field can say, the kernel spaces its threads out itself.
  if (!doubles) return {divide_up(std::min(size, most), unit) - 1, round_up(size, unit)};
  const uint32_t given = std::bit_ceil(std::max(size, unit));
  return {std::countr_zero(given / unit), given};
}

void emit_pipe_control(Batch& batch, uint32_t flags) {
  if ((flags & texture_cache_invalidation) && batch.generation().stalls_to_invalidate_textures)
    flags |= command_streamer_stall;
  command(batch, PIPE_CONTROL).set(whole_dword(1, 1), flags);
}

void emit_batch_start(Batch& batch) {
  constexpr uint32_t CS_CHICKEN1 = 0x2580;
  constexpr uint32_t thread_group_preemption = 6 << 16 | 2;  // The high word says which bits are written.
  if (batch.gpu().preempts_between_groups()) load_register(batch, CS_CHICKEN1, thread_group_preemption);
  select_gpgpu(batch);
  set_base_addresses(batch);
}

void emit_l3_partition(Batch& batch, bool with_local_memory) {
  constexpr uint32_t L3CNTLREG = 0x7034;
  constexpr uint32_t L3SQCREG1 = 0xb010;
  constexpr uint32_t L3CNTLREG2 = 0xb020;
  constexpr uint32_t L3CNTLREG3 = 0xb024;
  const L3Partition& l3 = batch.design().l3;
  const uint32_t value = with_local_memory ? l3.with_local_memory : l3.plain;
  // The cache must hold nothing when its ways change hands, and the invalidation is not ordered with the stall.
  emit_pipe_control(batch, all_read_caches);
  emit_pipe_control(batch, dc_flush | command_streamer_stall);
  if (batch.generation().has_one_l3_register) return load_register(batch, L3CNTLREG, value);
  load_register(batch, L3SQCREG1, l3.credits);
  load_register(batch, L3CNTLREG2, value);
  load_register(batch, L3CNTLREG3, 0);
}

void emit_front_end(Batch& batch, const FrontEnd& front_end) {
  constexpr Field per_thread_scratch_space{1, 1, 0, 4};
  constexpr Field scratch_space_base_pointer{1, 1, 10, 22};
  constexpr Field gpgpu_mode{2, -1, 2, 1};
  constexpr Field bypass_gateway_control{2, -1, 6, 1};
  constexpr Field reset_gateway_timer{2, -1, 7, 1};
  constexpr Field number_of_urb_entries{-1, 3, 8, 8};
  constexpr Field maximum_number_of_threads{2, 3, 16, 16};
  constexpr Field curbe_allocation_size{4, 5, 0, 16};
  constexpr Field urb_entry_allocation_size{-1, 5, 16, 16};
  constexpr uint32_t indirect_data_registers = 0x782;  // As Intel's driver has it.
  emit_pipe_control(batch, render_target_cache_flush | depth_cache_flush | dc_flush | command_streamer_stall);
  command(batch, MEDIA_VFE_STATE)
      .set(per_thread_scratch_space, front_end.scratch_code)
      .point(scratch_space_base_pointer, {front_end.scratch})
      .set(gpgpu_mode, 1)
      .set(bypass_gateway_control, 1)
      .set(reset_gateway_timer, 1)
      .set(number_of_urb_entries, 1)
      .set(maximum_number_of_threads, front_end.threads - 1)
      .set(curbe_allocation_size, front_end.curbe_registers)
      .set(urb_entry_allocation_size, indirect_data_registers);
}

void emit_walker(Batch& batch, const Walker& walker) {
  constexpr Field indirect_data_length{-1, 2, 0, 17};
  constexpr Field indirect_data_start_address{-1, 3, 6, 26};
  constexpr Field thread_width_counter_maximum{2, 4, 0, 6};
  constexpr Field simd_size{2, 4, 30, 2};
  constexpr std::array thread_group_id_dimension{whole_dword(4, 7), whole_dword(6, 10), whole_dword(8, 12)};
  constexpr Field right_execution_mask = whole_dword(9, 13);
  constexpr Field bottom_execution_mask = whole_dword(10, 14);

  if (walker.fences_images) set_read_only_shortcut(batch, false);
  command(batch, MEDIA_STATE_FLUSH);
  if (!batch.generation().has_indirect_data)
    load_dynamic_state(batch, MEDIA_CURBE_LOAD, walker.payload, walker.payload_size);
  load_dynamic_state(batch, MEDIA_INTERFACE_DESCRIPTOR_LOAD, add_interface_descriptor(batch, walker),
                     gen::register_size);
  const uint32_t last_lanes = (walker.work_items - 1) % walker.simd_width + 1;
  Packet packet = command(batch, GPGPU_WALKER);
  packet.set(indirect_data_length, walker.payload_size)
      .set_offset(indirect_data_start_address, walker.payload)
      .set(thread_width_counter_maximum, walker.threads() - 1)
      .set(simd_size, walker.simd_width / 16)
      .set(right_execution_mask, (uint64_t{1} << last_lanes) - 1)
      .set(bottom_execution_mask, UINT32_MAX);
  for (int axis = 0; axis < 3; ++axis) packet.set(thread_group_id_dimension[axis], walker.groups[axis]);
  command(batch, MEDIA_STATE_FLUSH);
  const bool used_render_cache = walker.writes_images && batch.generation().writes_images_through_render_cache;
  emit_pipe_control(batch,
                    dc_flush | command_streamer_stall | (used_render_cache ? uint32_t{render_target_cache_flush} : 0));
  if (walker.fences_images) set_read_only_shortcut(batch, true);
}

void emit_clock_reading(Batch& batch) {
  constexpr uint32_t TIMESTAMP = 0x2358;
  constexpr Field memory_address{2, 2, 2, 30};
  command(batch, MI_STORE_REGISTER_MEM)
      .set(whole_dword(1, 1), TIMESTAMP)
      .point(memory_address, batch.add_clock_reading());
}

void emit_batch_end(Batch& batch) {
  constexpr Field address{2, 2, 2, 30};
  constexpr Field immediate_data = whole_dword(3, 4);
  command(batch, PIPE_CONTROL)
      .set(whole_dword(1, 1), dc_flush | command_streamer_stall | write_immediate_data)
      .point(address, batch.stamp_address())
      .set(immediate_data, batch.stamp());
  command(batch, MI_BATCH_BUFFER_END);
}

}  // namespace cruller::drm
