# The programs of kernels/built_in, compiled for each target, compressed, and made into the table that
# runtime/built_in.cpp reads.
set(cpu_targets x86-64-v3 x86-64-v2)
set(gen_targets gen7 gen7.5 gen8 gen9)

set(table "")
set(blobs "")
set(binaries "")
function(add_built_in program options)
  set(source ${PROJECT_SOURCE_DIR}/kernels/built_in/${program}.cl)
  foreach(target IN LISTS ARGN)
    set(binary ${CMAKE_CURRENT_BINARY_DIR}/${program}-${target}.bin)
    add_custom_command(OUTPUT ${binary} DEPENDS ${source} cruller-compiler pack-built-in VERBATIM
                       COMMAND cruller-compiler ${source} --target ${target} --options "-w ${options}" -o ${binary}
                       COMMAND pack-built-in ${binary})
    string(MAKE_C_IDENTIFIER cruller_${program}_${target} name)
    string(APPEND blobs "EMBED(${name}, \"${binary}\")\n")
    string(APPEND table "{\"${program}\", \"${target}\", ${name}, ${name}_end},\n")
    list(APPEND binaries ${binary})
  endforeach()
  return(PROPAGATE table blobs binaries)
endfunction()

if(TARGET cruller-compiler)
  add_executable(pack-built-in pack_main.cpp)
  cruller_defaults(pack-built-in)
  target_link_libraries(pack-built-in PRIVATE cruller_common)

  add_built_in(motion "-DON_CPU -cruller-scalar" ${cpu_targets})
  add_built_in(motion "" ${gen_targets})
  add_built_in(motion "" sm_50)
  add_built_in(self_test "" ${gen_targets})
endif()

file(CONFIGURE OUTPUT built_in_table.c @ONLY CONTENT [[
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMBED(name, path)                                                                           \
  __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern __attribute__((visibility("hidden"))) const char name[], name##_end[];
// NOLINTEND(bugprone-macro-parentheses)
@blobs@
const struct { const char *program, *target, *begin, *end; } cruller_built_in_table[] = {
@table@{0}};
]])
set_source_files_properties(built_in_table.c PROPERTIES OBJECT_DEPENDS "${binaries}")
add_library(cruller_built_in_table STATIC ${CMAKE_CURRENT_BINARY_DIR}/built_in_table.c ${binaries})
set_target_properties(cruller_built_in_table PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                                        UNITY_BUILD OFF C_COMPILER_LAUNCHER "")
