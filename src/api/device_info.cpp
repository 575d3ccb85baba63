// clGetDeviceInfo (OpenCL 3.0, table 5).
#include "api/built_in.h"
#include "api/command_buffer.h"
#include "api/platform.h"
#include "common/text.h"
#include "runtime/printf.h"

// Debian 12's headers lack cl_ext_float_atomics.
#ifndef CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
#define CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT 0x4231
#define CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT 0x4232
#define CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT 0x4233
#define CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT (1 << 1)
#define CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT (1 << 2)
#define CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT (1 << 17)
#define CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT (1 << 18)
#endif

namespace cruller::api {
namespace {

constexpr cl_version first_version = CL_MAKE_VERSION(1, 0, 0);

/// The extensions that are the runtime's work alone, and so the same on every device.
constexpr std::string_view host_extensions[] = {
    "cl_khr_icd",
    "cl_khr_create_command_queue",
    "cl_khr_extended_versioning",
    "cl_khr_external_memory",
    "cl_khr_external_memory_dma_buf",
#if CRULLER_WITH_GL
    "cl_khr_egl_event",
    "cl_khr_egl_image",
    "cl_khr_gl_event",
    "cl_khr_gl_sharing",
#endif
    "cl_khr_image2d_from_buffer",
    "cl_khr_suggested_local_work_size",
    "cl_intel_packed_yuv",
    "cl_intel_planar_yuv",
    "cl_intel_va_api_media_sharing",
};

struct FixedAnswer {
  cl_device_info name;
  uint8_t size;
  uint64_t value;
};

template <class T>
constexpr FixedAnswer fixed(cl_device_info name, uint64_t value) {
  return {name, sizeof(T), value};
}

constexpr cl_bitfield float_atomics = CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT |
                                      CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;
constexpr std::string_view enqueues = "__opencl_c_device_enqueue";

constexpr FixedAnswer fixed_answers[] = {
    fixed<cl_bitfield>(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, float_atomics),
    fixed<cl_bitfield>(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 0),
    fixed<cl_bitfield>(
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),
    fixed<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
    fixed<cl_uint>(CL_DEVICE_ADDRESS_BITS, 64),
    fixed<cl_bool>(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE),
    fixed<cl_uint>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 64),
    fixed<cl_uint>(CL_DEVICE_MAX_SAMPLERS, 16),
    fixed<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 2048),
    fixed<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN, host_alignment * 8),
    fixed<cl_uint>(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, host_alignment),
    fixed<cl_device_mem_cache_type>(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE),
    fixed<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 64),
    fixed<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 16 << 20),
    fixed<cl_uint>(CL_DEVICE_MAX_CONSTANT_ARGS, 16),
    fixed<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE),
    fixed<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1),
    fixed<cl_bool>(CL_DEVICE_ENDIAN_LITTLE, CL_TRUE),
    // With no compiler the cache may still serve a build, and programs give up early if these are false.
    fixed<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE),
    fixed<cl_bool>(CL_DEVICE_LINKER_AVAILABLE, CL_TRUE),
    fixed<cl_bitfield>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
                       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
    fixed<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE, printf_buffer_size),
    fixed<cl_bool>(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE),
    fixed<cl_bitfield>(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0),
    fixed<cl_bitfield>(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, 0),
    fixed<cl_bitfield>(CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR, all_mutable_fields),
    fixed<cl_uint>(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
    fixed<cl_uint>(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
    fixed<cl_uint>(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),
    fixed<cl_bool>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_FALSE),
    fixed<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE),
    fixed<cl_version>(CL_DEVICE_NUMERIC_VERSION, CL_MAKE_VERSION(3, 0, 0)),
    fixed<cl_uint>(CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR),
};

constexpr cl_device_fp_config ieee_fp =
    CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_INF_NAN | CL_FP_DENORM;

/// These are 0 on a device that lacks the feature.
constexpr std::pair<std::string_view, FixedAnswer> feature_answers[] = {
    {"cl_khr_fp64", fixed<cl_bitfield>(CL_DEVICE_DOUBLE_FP_CONFIG, ieee_fp)},
    {"cl_khr_fp64", fixed<cl_bitfield>(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, float_atomics)},
    {enqueues, fixed<cl_bitfield>(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
                                  CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)},
    {enqueues, fixed<cl_bitfield>(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)},
    {enqueues, fixed<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, printf_buffer_size)},
    {enqueues, fixed<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, printf_buffer_size)},
    {enqueues, fixed<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_QUEUES, 16)},
    {enqueues, fixed<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_EVENTS, 16384)},
    {"cl_khr_fp16",
     fixed<cl_bitfield>(CL_DEVICE_HALF_FP_CONFIG, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM)},
    {"__opencl_c_read_write_images", fixed<cl_uint>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 64)},
    {"__opencl_c_pipes", fixed<cl_bool>(CL_DEVICE_PIPE_SUPPORT, CL_TRUE)},
    {"__opencl_c_pipes", fixed<cl_uint>(CL_DEVICE_MAX_PIPE_ARGS, 16)},
    {"__opencl_c_pipes", fixed<cl_uint>(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 1)},
    {"__opencl_c_pipes", fixed<cl_uint>(CL_DEVICE_PIPE_MAX_PACKET_SIZE, max_pipe_packet_size)},
    {"__opencl_c_program_scope_global_variables", fixed<size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 1 << 20)},
    {"__opencl_c_program_scope_global_variables",
     fixed<size_t>(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 1 << 20)},
    {"__opencl_c_generic_address_space", fixed<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE)},
    {"__opencl_c_work_group_collective_functions",
     fixed<cl_bool>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE)},
};

struct VectorQuery {
  cl_device_info preferred;
  cl_device_info native;
  cl_uint element_size;
  std::string_view needs = {};
};

constexpr VectorQuery vector_queries[] = {
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 2},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 4},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 8},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 4},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 8, "cl_khr_fp64"},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 2, "cl_khr_fp16"},
};

constexpr std::pair<std::string_view, cl_bitfield> atomic_features[] = {
    {"__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
    {"__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST},
    {"__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE},
    {"__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES},
};

Answer low_bytes(uint64_t value, size_t size) { return std::as_bytes(std::span(&value, 1)).first(size); }

cl_bitfield atomic_capabilities(const ClDevice& device) {
  cl_bitfield bits = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
  for (const auto& [feature, bit] : atomic_features) bits |= device.has(feature) ? bit : 0;
  return bits;
}

std::vector<cl_name_version> language_names(const Target& target, std::string_view prefix, cl_version version) {
  std::vector<cl_name_version> names;
  for (std::string_view name : target.language) {
    if (name.starts_with(prefix))
      names.push_back(name_version(name, name == "cl_khr_integer_dot_product" ? CL_MAKE_VERSION(2, 0, 0) : version));
  }
  return names;
}

std::vector<cl_name_version> language_versions(const ClDevice& device) {
  std::vector<cl_name_version> versions;
  for (const cl_version tenfold : {10, 11, 12, 20, 30}) {
    if (tenfold != 20 || device.has(enqueues))
      versions.push_back(name_version("OpenCL C", CL_MAKE_VERSION(tenfold / 10, tenfold % 10, 0)));
  }
  return versions;
}

std::vector<cl_name_version> spirv_versions(const ClDevice& device) {
  if (!device.has("cl_khr_il_program")) return {};
  return {name_version("SPIR-V", CL_MAKE_VERSION(1, 0, 0)), name_version("SPIR-V", CL_MAKE_VERSION(1, 1, 0)),
          name_version("SPIR-V", CL_MAKE_VERSION(1, 2, 0))};
}

std::string spirv_version_text(const ClDevice& device) {
  return join(spirv_versions(device), " ", [](const cl_name_version& entry) {
    return concat(entry.name, '_', CL_VERSION_MAJOR(entry.version), '.', CL_VERSION_MINOR(entry.version));
  });
}

}  // namespace

std::vector<cl_name_version> ClDevice::extensions() const {
  std::vector<cl_name_version> names = language_names(device_->target(), "cl_", first_version);
  for (std::string_view name : host_extensions) {
    if (!has(name)) names.push_back(name_version(name, first_version));
  }
  // These two are provisional, and their calls differ from one revision to another.
  names.push_back(name_version("cl_khr_command_buffer", CL_MAKE_VERSION(0, 9, 4)));
  names.push_back(name_version("cl_khr_command_buffer_mutable_dispatch", CL_MAKE_VERSION(0, 9, 1)));
  if (!built_in_kernels(*device_).empty()) {
    for (const char* name : {"cl_intel_accelerator", "cl_intel_motion_estimation"})
      names.push_back(name_version(name, first_version));
  }
  return names;
}

Answer ClDevice::query(cl_device_info name) const {
  for (const FixedAnswer& answer : fixed_answers) {
    if (answer.name == name) return low_bytes(answer.value, answer.size);
  }
  for (const auto& [feature, answer] : feature_answers) {
    if (answer.name == name) return low_bytes(has(feature) ? answer.value : 0, answer.size);
  }
  for (const VectorQuery& row : vector_queries) {
    if (name != row.preferred && name != row.native) continue;
    if (!row.needs.empty() && !has(row.needs)) return cl_uint{0};
    // Work-items fill the lanes, so scalar code is best.
    return name == row.preferred ? 1 : std::clamp(description().native_vector_bytes / row.element_size, 1U, 16U);
  }

  const DeviceLimits& limit = limits();
  switch (name) {
    case CL_DEVICE_TYPE: return limit.type;
    case CL_DEVICE_AVAILABLE: return cl_bool{device_->is_available()};
    case CL_DEVICE_PLATFORM: return cl_platform_id{&Platform::get()};
    case CL_DEVICE_PARENT_DEVICE: return cl_device_id{parent()};
    case CL_DEVICE_REFERENCE_COUNT: return parent() ? host_references() : 1;
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return most_parts();
    case CL_DEVICE_PARTITION_TYPE: return partition_;
    case CL_DEVICE_PARTITION_PROPERTIES:
      return most_parts()
                 ? std::vector<cl_device_partition_property>{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS}
                 : std::vector<cl_device_partition_property>{0};
    case CL_DEVICE_NAME: return description().name;
    case CL_DEVICE_VENDOR: return description().vendor;
    case CL_DEVICE_VENDOR_ID: return description().vendor_id;
    case CL_DEVICE_MAX_COMPUTE_UNITS: return description().compute_units;
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return description().clock_mhz;
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return description().cache_size;
    case CL_DEVICE_SINGLE_FP_CONFIG: return description().single_fp;
    case CL_DEVICE_LOCAL_MEM_TYPE: return cl_uint(description().dedicated_local_memory ? CL_LOCAL : CL_GLOBAL);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return description().sub_group_sizes;
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return description().sub_group_sizes.back();
    case CL_DEVICE_MAX_NUM_SUB_GROUPS: return cl_uint(has("__opencl_c_subgroups") ? limit.max_group_size : 0);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return limit.max_group_size;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return limit.max_group_extent;
    case CL_DEVICE_GLOBAL_MEM_SIZE: return limit.memory_size;
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return limit.max_allocation;
    case CL_DEVICE_LOCAL_MEM_SIZE: return limit.local_memory_size;
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return limit.unified_memory;
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL:
    case CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL: return limit.max_image_2d;
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT: return limit.max_image_3d;
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return limit.max_image_buffer;
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return limit.max_image_layers;
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return limit.max_read_images;
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT: return limit.image_pitch_alignment;
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return limit.image_base_alignment;
    case CL_DEVICE_SVM_CAPABILITIES:
      return cl_bitfield((limit.shared_virtual_memory ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0) |
                         (limit.system_memory ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
                                                    CL_DEVICE_SVM_ATOMICS
                                              : 0));
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return cl_bitfield(CL_EXEC_KERNEL | (limit.type == CL_DEVICE_TYPE_CPU ? CL_EXEC_NATIVE_KERNEL : 0));
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return atomic_capabilities(*this);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return atomic_capabilities(*this) | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
    case CL_DEVICE_PROFILE: return "FULL_PROFILE";
    case CL_DEVICE_VERSION: return opencl_version_text;
    case CL_DRIVER_VERSION: return CRULLER_VERSION;
    case CL_DEVICE_OPENCL_C_VERSION: return has(enqueues) ? "OpenCL C 2.0 Cruller" : "OpenCL C 1.2 Cruller";
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
      return cl_version(has(enqueues) ? CL_MAKE_VERSION(2, 0, 0) : CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_SPIR_VERSIONS: return "1.2";
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return cl_device_integer_dot_product_acceleration_properties_khr{};
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
      return cl_bitfield(CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                         CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR |
                         CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR |
                         (has(enqueues) ? CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR : 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return language_versions(*this);
    case CL_DEVICE_OPENCL_C_FEATURES: return language_names(device_->target(), "__opencl_c_", CL_MAKE_VERSION(3, 0, 0));
    case CL_DEVICE_EXTENSIONS: return joined_names(extensions(), ' ');
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return extensions();
    case CL_DEVICE_IL_VERSION: return spirv_version_text(*this);
    case CL_DEVICE_ILS_WITH_VERSION: return spirv_versions(*this);
    case CL_DEVICE_BUILT_IN_KERNELS: return joined_names(built_in_kernels(*device_), ';');
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return built_in_kernels(*device_);
    // The format is fixed, and this date says that Khronos has certified no run of its suite.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return "v0000-01-01-00";
    default: unknown_query(name);
  }
}

}  // namespace cruller::api
