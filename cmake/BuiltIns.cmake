# The programs of kernels/built_in, compiled for each target, compressed, and made into the table that
# runtime/built_in.cpp reads.
set(targets_of_x86-64 x86-64-v3 x86-64-v2)
set(targets_of_arm64 aarch64)
set(gen_targets gen7 gen7.5 gen8 gen9)

set(table "")
set(blobs "")
set(binaries "")
function(add_built_in program options)
  set(source ${PROJECT_SOURCE_DIR}/kernels/built_in/${program}.cl)
  foreach(target IN LISTS ARGN)
    set(binary ${CMAKE_CURRENT_BINARY_DIR}/${program}-${target}.bin)
    add_custom_command(OUTPUT ${binary} DEPENDS ${source} ${runnable_compiler} VERBATIM
                       COMMAND ${runnable_compiler} ${source} --target ${target} --options "-w ${options}" --compress -o ${binary})
    string(MAKE_C_IDENTIFIER cruller_${program}_${target} name)
    string(APPEND blobs "EMBED(${name}, \"${binary}\")\n")
    string(APPEND table "{\"${program}\", \"${target}\", ${name}, ${name}_end},\n")
    list(APPEND binaries ${binary})
  endforeach()
  return(PROPAGATE table blobs binaries)
endfunction()

if(runnable_compiler)
  add_built_in(motion "-DON_CPU -cruller-scalar" ${targets_of_${instruction_set}})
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
