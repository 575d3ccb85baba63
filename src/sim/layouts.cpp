#include "sim/layouts.h"

#include <algorithm>
#include <span>

#include "sim/support.h"

namespace cruller::sim {

struct Field {
  std::string_view name;
  uint8_t first_version;
  uint8_t last_version;
  uint8_t dword;
  uint8_t low_bit;
  uint8_t width;
  bool is_address = false;

  bool exists_in(unsigned version) const { return first_version <= version && version <= last_version; }

  uint64_t read(const uint8_t* bytes) const {
    const uint8_t* from = bytes + 4 * dword;
    const uint64_t value = (low_bit + width > 32 ? load<uint64_t>(from) : load<uint32_t>(from)) >> low_bit;
    return (value & low_mask(width)) << (is_address ? low_bit : 0);
  }
};

struct Layout {
  std::string_view name;
  std::span<const Field> fields;
};

namespace {

// clang-format off
constexpr Field pipe_control_fields[] = {
    {"Depth Cache Flush Enable", 70, 90, 1, 0, 1},
    {"Stall At Pixel Scoreboard", 70, 90, 1, 1, 1},
    {"State Cache Invalidation Enable", 70, 90, 1, 2, 1},
    {"Constant Cache Invalidation Enable", 70, 90, 1, 3, 1},
    {"VF Cache Invalidation Enable", 70, 90, 1, 4, 1},
    {"DC Flush Enable", 70, 90, 1, 5, 1},
    {"Pipe Control Flush Enable", 70, 90, 1, 7, 1},
    {"Notify Enable", 70, 90, 1, 8, 1},
    {"Indirect State Pointers Disable", 70, 90, 1, 9, 1},
    {"Texture Cache Invalidation Enable", 70, 90, 1, 10, 1},
    {"Instruction Cache Invalidate Enable", 70, 90, 1, 11, 1},
    {"Render Target Cache Flush Enable", 70, 90, 1, 12, 1},
    {"Depth Stall Enable", 70, 90, 1, 13, 1},
    {"Post Sync Operation", 70, 90, 1, 14, 2},
    {"Generic Media State Clear", 70, 90, 1, 16, 1},
    {"TLB Invalidate", 70, 90, 1, 18, 1},
    {"Global Snapshot Count Reset", 70, 90, 1, 19, 1},
    {"Command Streamer Stall Enable", 70, 90, 1, 20, 1},
    {"Store Data Index", 70, 90, 1, 21, 1},
    {"LRI Post Sync Operation", 70, 90, 1, 23, 1},
    {"Destination Address Type", 70, 90, 1, 24, 1},
    {"Address", 70, 75, 2, 2, 30, true},
    {"Address", 80, 90, 2, 2, 46, true},
    {"Immediate Data", 70, 75, 3, 0, 64},
    {"Immediate Data", 80, 90, 4, 0, 64},
    {"Flush LLC", 90, 90, 1, 26, 1},
};

constexpr Field pipeline_select_fields[] = {
    {"Pipeline Selection", 70, 90, 0, 0, 2},
    {"Media Sampler DOP Clock Gate Enable", 90, 90, 0, 4, 1},
    {"Force Media Awake", 90, 90, 0, 5, 1},
    {"Mask Bits", 90, 90, 0, 8, 8},
};

constexpr Field state_base_address_fields[] = {
    {"General State Base Address Modify Enable", 70, 90, 1, 0, 1},
    {"Stateless Data Port Access Force Write Thru", 70, 70, 1, 3, 1},
    {"Stateless Data Port Access MOCS", 70, 75, 1, 4, 4},
    {"Stateless Data Port Access MOCS", 80, 90, 3, 16, 7},
    {"General State MOCS", 70, 75, 1, 8, 4},
    {"General State MOCS", 80, 90, 1, 4, 7},
    {"General State Base Address", 70, 75, 1, 12, 20, true},
    {"General State Base Address", 80, 90, 1, 12, 52, true},
    {"Surface State Base Address Modify Enable", 70, 75, 2, 0, 1},
    {"Surface State Base Address Modify Enable", 80, 90, 4, 0, 1},
    {"Surface State MOCS", 70, 75, 2, 8, 4},
    {"Surface State MOCS", 80, 90, 4, 4, 7},
    {"Surface State Base Address", 70, 75, 2, 12, 20, true},
    {"Surface State Base Address", 80, 90, 4, 12, 52, true},
    {"Dynamic State Base Address Modify Enable", 70, 75, 3, 0, 1},
    {"Dynamic State Base Address Modify Enable", 80, 90, 6, 0, 1},
    {"Dynamic State MOCS", 70, 75, 3, 8, 4},
    {"Dynamic State MOCS", 80, 90, 6, 4, 7},
    {"Dynamic State Base Address", 70, 75, 3, 12, 20, true},
    {"Dynamic State Base Address", 80, 90, 6, 12, 52, true},
    {"Indirect Object Base Address Modify Enable", 70, 75, 4, 0, 1},
    {"Indirect Object Base Address Modify Enable", 80, 90, 8, 0, 1},
    {"Indirect Object MOCS", 70, 75, 4, 8, 4},
    {"Indirect Object MOCS", 80, 90, 8, 4, 7},
    {"Indirect Object Base Address", 70, 75, 4, 12, 20, true},
    {"Indirect Object Base Address", 80, 90, 8, 12, 52, true},
    {"Instruction Base Address Modify Enable", 70, 75, 5, 0, 1},
    {"Instruction Base Address Modify Enable", 80, 90, 10, 0, 1},
    {"Instruction MOCS", 70, 75, 5, 8, 4},
    {"Instruction MOCS", 80, 90, 10, 4, 7},
    {"Instruction Base Address", 70, 75, 5, 12, 20, true},
    {"Instruction Base Address", 80, 90, 10, 12, 52, true},
    {"General State Access Upper Bound Modify Enable", 70, 75, 6, 0, 1},
    {"General State Access Upper Bound", 70, 75, 6, 12, 20, true},
    {"Dynamic State Access Upper Bound Modify Enable", 70, 75, 7, 0, 1},
    {"Dynamic State Access Upper Bound", 70, 75, 7, 12, 20, true},
    {"Indirect Object Access Upper Bound Modify Enable", 70, 75, 8, 0, 1},
    {"Indirect Object Access Upper Bound", 70, 75, 8, 12, 20, true},
    {"Instruction Access Upper Bound Modify Enable", 70, 75, 9, 0, 1},
    {"Instruction Access Upper Bound", 70, 75, 9, 12, 20, true},
    {"General State Buffer Size Modify Enable", 80, 90, 12, 0, 1},
    {"General State Buffer Size", 80, 90, 12, 12, 20},
    {"Dynamic State Buffer Size Modify Enable", 80, 90, 13, 0, 1},
    {"Dynamic State Buffer Size", 80, 90, 13, 12, 20},
    {"Indirect Object Buffer Size Modify Enable", 80, 90, 14, 0, 1},
    {"Indirect Object Buffer Size", 80, 90, 14, 12, 20},
    {"Instruction Buffer Size Modify Enable", 80, 90, 15, 0, 1},
    {"Instruction Buffer Size", 80, 90, 15, 12, 20},
    {"Bindless Surface State Base Address Modify Enable", 90, 90, 16, 0, 1},
    {"Bindless Surface State MOCS", 90, 90, 16, 4, 7},
    {"Bindless Surface State Base Address", 90, 90, 16, 12, 52, true},
    {"Bindless Surface State Size", 90, 90, 18, 12, 20},
};

constexpr Field media_vfe_state_fields[] = {
    {"Per Thread Scratch Space", 70, 90, 1, 0, 4},
    {"Scratch Space Base Pointer", 70, 75, 1, 10, 22, true},
    {"Scratch Space Base Pointer", 80, 90, 1, 10, 38, true},
    {"GPGPU Mode", 70, 75, 2, 2, 1},
    {"Gateway MMIO Access Control", 70, 70, 2, 3, 2},
    {"Bypass Gateway Control", 70, 75, 2, 6, 1},
    {"Bypass Gateway Control", 80, 80, 3, 6, 1},
    {"Reset Gateway Timer", 70, 75, 2, 7, 1},
    {"Reset Gateway Timer", 80, 90, 3, 7, 1},
    {"Number of URB Entries", 70, 75, 2, 8, 8},
    {"Number of URB Entries", 80, 90, 3, 8, 8},
    {"Maximum Number of Threads", 70, 75, 2, 16, 16},
    {"Maximum Number of Threads", 80, 90, 3, 16, 16},
    {"CURBE Allocation Size", 70, 75, 4, 0, 16},
    {"CURBE Allocation Size", 80, 90, 5, 0, 16},
    {"URB Entry Allocation Size", 70, 75, 4, 16, 16},
    {"URB Entry Allocation Size", 80, 90, 5, 16, 16},
    {"Scoreboard Mask", 70, 75, 5, 0, 8},
    {"Scoreboard Mask", 80, 90, 6, 0, 8},
    {"Scoreboard Type", 70, 75, 5, 30, 1},
    {"Scoreboard Type", 80, 90, 6, 30, 1},
    {"Scoreboard Enable", 70, 75, 5, 31, 1},
    {"Scoreboard Enable", 80, 90, 6, 31, 1},
    {"Stack Size", 75, 90, 1, 4, 4},
    {"Half-Slice Disable", 75, 75, 3, 0, 2},
    {"Slice Disable", 80, 90, 4, 0, 2},
};

constexpr Field media_curbe_load_fields[] = {
    {"CURBE Total Data Length", 70, 90, 2, 0, 17},
    {"CURBE Data Start Address", 70, 90, 3, 0, 32},
};

constexpr Field media_interface_descriptor_load_fields[] = {
    {"Interface Descriptor Total Length", 70, 90, 2, 0, 17},
    {"Interface Descriptor Data Start Address", 70, 90, 3, 0, 32, true},
};

constexpr Field media_state_flush_fields[] = {
    {"Interface Descriptor Offset", 70, 90, 1, 0, 6},
    {"Watermark Required", 70, 90, 1, 6, 1},
    {"Flush to GO", 75, 90, 1, 7, 1},
    {"Disable Preemption", 75, 75, 1, 8, 1},
};

constexpr Field gpgpu_walker_fields[] = {
    {"Predicate Enable", 70, 90, 0, 8, 1},
    {"Indirect Parameter Enable", 70, 90, 0, 10, 1},
    {"Interface Descriptor Offset", 70, 70, 1, 0, 5},
    {"Interface Descriptor Offset", 75, 90, 1, 0, 6},
    {"Thread Width Counter Maximum", 70, 75, 2, 0, 6},
    {"Thread Width Counter Maximum", 80, 90, 4, 0, 6},
    {"Thread Height Counter Maximum", 70, 75, 2, 8, 6},
    {"Thread Height Counter Maximum", 80, 90, 4, 8, 6},
    {"Thread Depth Counter Maximum", 70, 75, 2, 16, 6},
    {"Thread Depth Counter Maximum", 80, 90, 4, 16, 6},
    {"SIMD Size", 70, 75, 2, 30, 2},
    {"SIMD Size", 80, 90, 4, 30, 2},
    {"Thread Group ID Starting X", 70, 75, 3, 0, 32},
    {"Thread Group ID Starting X", 80, 90, 5, 0, 32},
    {"Thread Group ID X Dimension", 70, 75, 4, 0, 32},
    {"Thread Group ID X Dimension", 80, 90, 7, 0, 32},
    {"Thread Group ID Starting Y", 70, 75, 5, 0, 32},
    {"Thread Group ID Starting Y", 80, 90, 8, 0, 32},
    {"Thread Group ID Y Dimension", 70, 75, 6, 0, 32},
    {"Thread Group ID Y Dimension", 80, 90, 10, 0, 32},
    {"Thread Group ID Starting Z", 70, 75, 7, 0, 32},
    {"Thread Group ID Starting Z", 80, 90, 11, 0, 32},
    {"Thread Group ID Z Dimension", 70, 75, 8, 0, 32},
    {"Thread Group ID Z Dimension", 80, 90, 12, 0, 32},
    {"Right Execution Mask", 70, 75, 9, 0, 32},
    {"Right Execution Mask", 80, 90, 13, 0, 32},
    {"Bottom Execution Mask", 70, 75, 10, 0, 32},
    {"Bottom Execution Mask", 80, 90, 14, 0, 32},
    {"Indirect Data Length", 80, 90, 2, 0, 17},
    {"Indirect Data Start Address", 80, 90, 3, 6, 26, true},
};

constexpr Field interface_descriptor_data_fields[] = {
    {"Kernel Start Pointer", 70, 75, 0, 6, 26, true},
    {"Kernel Start Pointer", 80, 90, 0, 6, 42, true},
    {"Software Exception Enable", 70, 75, 1, 7, 1},
    {"Software Exception Enable", 80, 90, 2, 7, 1},
    {"Mask Stack Exception Enable", 70, 75, 1, 11, 1},
    {"Mask Stack Exception Enable", 80, 90, 2, 11, 1},
    {"Illegal Opcode Exception Enable", 70, 75, 1, 13, 1},
    {"Illegal Opcode Exception Enable", 80, 90, 2, 13, 1},
    {"Floating Point Mode", 70, 75, 1, 16, 1},
    {"Floating Point Mode", 80, 90, 2, 16, 1},
    {"Thread Priority", 70, 75, 1, 17, 1},
    {"Thread Priority", 80, 90, 2, 17, 1},
    {"Single Program Flow", 70, 75, 1, 18, 1},
    {"Single Program Flow", 80, 90, 2, 18, 1},
    {"Sampler Count", 70, 75, 2, 2, 3},
    {"Sampler Count", 80, 90, 3, 2, 3},
    {"Sampler State Pointer", 70, 75, 2, 5, 27, true},
    {"Sampler State Pointer", 80, 90, 3, 5, 27, true},
    {"Binding Table Entry Count", 70, 75, 3, 0, 5},
    {"Binding Table Entry Count", 80, 90, 4, 0, 5},
    {"Binding Table Pointer", 70, 75, 3, 5, 11, true},
    {"Binding Table Pointer", 80, 90, 4, 5, 11, true},
    {"Constant URB Entry Read Offset", 70, 70, 4, 0, 16},
    {"Constant URB Entry Read Offset", 80, 90, 5, 0, 16},
    {"Constant URB Entry Read Length", 70, 75, 4, 16, 16},
    {"Constant URB Entry Read Length", 80, 90, 5, 16, 16},
    {"Number of Threads in GPGPU Thread Group", 70, 75, 5, 0, 8},
    {"Number of Threads in GPGPU Thread Group", 80, 90, 6, 0, 10},
    {"Shared Local Memory Size", 70, 75, 5, 16, 5},
    {"Shared Local Memory Size", 80, 90, 6, 16, 5},
    {"Barrier Enable", 70, 75, 5, 21, 1},
    {"Barrier Enable", 80, 90, 6, 21, 1},
    {"Rounding Mode", 70, 75, 5, 22, 2},
    {"Rounding Mode", 80, 90, 6, 22, 2},
    {"Cross-Thread Constant Data Read Length", 75, 75, 6, 0, 8},
    {"Cross-Thread Constant Data Read Length", 80, 90, 7, 0, 8},
    {"Denorm Mode", 80, 90, 2, 19, 1},
    {"Global Barrier Enable", 90, 90, 6, 15, 1},
};

constexpr Field render_surface_state_fields[] = {
    {"Surface Array Spacing", 70, 75, 0, 10, 1},
    {"Tile Walk", 70, 75, 0, 13, 1},
    {"Tiled Surface", 70, 75, 0, 14, 1},
    {"Surface Horizontal Alignment", 70, 75, 0, 15, 1},
    {"Surface Horizontal Alignment", 80, 90, 0, 14, 2},
    {"Surface Vertical Alignment", 70, 90, 0, 16, 2},
    {"Surface Format", 70, 80, 0, 18, 9},
    {"Surface Format", 90, 90, 0, 18, 10},
    {"Surface Array", 70, 90, 0, 28, 1},
    {"Surface Type", 70, 90, 0, 29, 3},
    {"Surface Base Address", 70, 75, 1, 0, 32, true},
    {"Surface Base Address", 80, 90, 8, 0, 64, true},
    {"Width", 70, 90, 2, 0, 14},
    {"Height", 70, 90, 2, 16, 14},
    {"Surface Pitch", 70, 90, 3, 0, 18},
    {"Depth", 70, 90, 3, 21, 11},
    {"Minimum Array Element", 70, 90, 4, 18, 11},
    {"MOCS", 70, 75, 5, 16, 4},
    {"MOCS", 80, 90, 1, 24, 7},
    {"Y Offset", 70, 75, 5, 20, 4},
    {"Y Offset", 80, 90, 5, 21, 3},
    {"X Offset", 70, 90, 5, 25, 7},
    {"Integer Surface Format", 75, 75, 3, 18, 3},
    {"Shader Channel Select Alpha", 75, 90, 7, 16, 3},
    {"Shader Channel Select Blue", 75, 90, 7, 19, 3},
    {"Shader Channel Select Green", 75, 90, 7, 22, 3},
    {"Shader Channel Select Red", 75, 90, 7, 25, 3},
    {"Sampler L2 Bypass Mode Disable", 80, 90, 0, 9, 1},
    {"Tile Mode", 80, 90, 0, 12, 2},
    {"Surface QPitch", 80, 90, 1, 0, 15},
    {"Coherency Type", 80, 90, 5, 14, 1},
};

constexpr Field sampler_state_fields[] = {
    {"Min Mode Filter", 70, 90, 0, 14, 3},
    {"Mag Mode Filter", 70, 90, 0, 17, 3},
    {"Texture Border Color Mode", 70, 90, 0, 29, 1},
    {"Sampler Disable", 70, 90, 0, 31, 1},
    {"Border Color Pointer", 70, 75, 2, 5, 27, true},
    {"Border Color Pointer", 80, 90, 2, 6, 18, true},
    {"TCZ Address Control Mode", 70, 90, 3, 0, 3},
    {"TCY Address Control Mode", 70, 90, 3, 3, 3},
    {"TCX Address Control Mode", 70, 90, 3, 6, 3},
    {"Non-normalized Coordinate Enable", 70, 90, 3, 10, 1},
    {"R Address Min Filter Rounding Enable", 70, 90, 3, 13, 1},
    {"R Address Mag Filter Rounding Enable", 70, 90, 3, 14, 1},
    {"V Address Min Filter Rounding Enable", 70, 90, 3, 15, 1},
    {"V Address Mag Filter Rounding Enable", 70, 90, 3, 16, 1},
    {"U Address Min Filter Rounding Enable", 70, 90, 3, 17, 1},
    {"U Address Mag Filter Rounding Enable", 70, 90, 3, 18, 1},
};

constexpr Field mi_batch_buffer_start_fields[] = {
    {"Address Space Indicator", 70, 90, 0, 8, 1},
    {"Batch Buffer Start Address", 70, 75, 1, 2, 30, true},
    {"Batch Buffer Start Address", 80, 80, 1, 2, 46, true},
    {"Batch Buffer Start Address", 90, 90, 1, 2, 62, true},
    {"Non-Privileged", 75, 75, 0, 13, 1},
    {"Predication Enable", 75, 90, 0, 15, 1},
    {"Add Offset Enable", 75, 90, 0, 16, 1},
    {"Second Level Batch Buffer", 75, 90, 0, 22, 1},
};

constexpr Field mi_store_data_imm_fields[] = {
    {"Use Global GTT", 70, 90, 0, 22, 1},
    {"Address", 70, 75, 2, 2, 30, true},
    {"Address", 80, 90, 1, 2, 46, true},
    {"Immediate Data", 70, 90, 3, 0, 64},
    {"Store Qword", 80, 90, 0, 21, 1},
};

constexpr Field mi_store_register_mem_fields[] = {
    {"Use Global GTT", 70, 90, 0, 22, 1},
    {"Register Address", 70, 90, 1, 2, 21, true},
    {"Memory Address", 70, 75, 2, 2, 30, true},
    {"Memory Address", 80, 90, 2, 2, 62, true},
    {"Predicate Enable", 75, 90, 0, 21, 1},
};

constexpr Field mi_load_register_mem_fields[] = {
    {"Async Mode Enable", 70, 90, 0, 21, 1},
    {"Use Global GTT", 70, 90, 0, 22, 1},
    {"Register Address", 70, 90, 1, 2, 21, true},
    {"Memory Address", 70, 75, 2, 2, 30, true},
    {"Memory Address", 80, 90, 2, 2, 62, true},
};

constexpr Field mi_load_register_imm_fields[] = {
    {"Byte Write Disables", 70, 90, 0, 8, 4},
    {"Register Offset", 70, 90, 1, 2, 21, true},
    {"Data DWord", 70, 90, 2, 0, 32},
};

constexpr Layout layouts[] = {
    {"PIPE_CONTROL", pipe_control_fields},
    {"PIPELINE_SELECT", pipeline_select_fields},
    {"STATE_BASE_ADDRESS", state_base_address_fields},
    {"MEDIA_VFE_STATE", media_vfe_state_fields},
    {"MEDIA_CURBE_LOAD", media_curbe_load_fields},
    {"MEDIA_INTERFACE_DESCRIPTOR_LOAD", media_interface_descriptor_load_fields},
    {"MEDIA_STATE_FLUSH", media_state_flush_fields},
    {"GPGPU_WALKER", gpgpu_walker_fields},
    {"INTERFACE_DESCRIPTOR_DATA", interface_descriptor_data_fields},
    {"RENDER_SURFACE_STATE", render_surface_state_fields},
    {"SAMPLER_STATE", sampler_state_fields},
    {"MI_BATCH_BUFFER_START", mi_batch_buffer_start_fields},
    {"MI_STORE_DATA_IMM", mi_store_data_imm_fields},
    {"MI_STORE_REGISTER_MEM", mi_store_register_mem_fields},
    {"MI_LOAD_REGISTER_MEM", mi_load_register_mem_fields},
    {"MI_LOAD_REGISTER_IMM", mi_load_register_imm_fields},
};
// clang-format on

}  // namespace

Structure::Structure(std::string_view name, const uint8_t* bytes, unsigned version)
    : name_(name), layout_(std::ranges::find(layouts, name, &Layout::name)), bytes_(bytes), version_(version) {
  static constexpr Layout no_fields;
  if (layout_ == std::end(layouts)) layout_ = &no_fields;
}

uint64_t Structure::operator[](std::string_view name) const {
  bool known = false;
  for (const Field& field : layout_->fields) {
    if (field.name != name) continue;
    if (field.exists_in(version_)) return field.read(bytes_);
    known = true;
  }
  if (!known) throw Fault("the simulator knows no field '", name, "' of ", name_);
  return 0;
}

uint32_t Structure::dword(unsigned index) const { return load<uint32_t>(bytes_ + 4 * index); }

void Structure::trace(const Tracer& tracer) const {
  if (!tracer) return;
  tracer({name_, {}, 0});
  for (const Field& field : layout_->fields) {
    if (field.exists_in(version_)) tracer({name_, field.name, field.read(bytes_)});
  }
}

}  // namespace cruller::sim
