find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
function(ask_llvm variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer)
  # The build machine's LLVM says where the same release lies in the sysroot.
  list(TRANSFORM answer PREPEND "${CMAKE_SYSROOT}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
execute_process(COMMAND ${LLVM_CONFIG} --bindir OUTPUT_VARIABLE llvm_programs OUTPUT_STRIP_TRAILING_WHITESPACE)
ask_llvm(llvm_includes --includedir)
ask_llvm(llvm_folder --libdir)
ask_llvm(llvm_archives --link-static --libfiles x86codegen aarch64codegen nvptxcodegen x86disassembler passes linker
         irreader bitwriter option coverage frontendopenmp frontendhlsl frontenddriver windowsdriver lto)

# The archives are named one by one, since LLVM's own CMake package would bring shared libraries with them.
set(clang_archives Frontend CodeGen Driver Parse Serialization Sema APINotes Analysis ASTMatchers Edit AST Lex Basic
                   Support)
list(TRANSFORM clang_archives REPLACE ".+" "${llvm_folder}/libclang\\0.a")
list(JOIN clang_archives "," clang_group)
list(JOIN llvm_archives "," llvm_group)
add_library(cruller_llvm INTERFACE)
target_include_directories(cruller_llvm SYSTEM INTERFACE ${llvm_includes})
target_link_libraries(cruller_llvm INTERFACE "$<LINK_GROUP:RESCAN,${clang_group},${llvm_group}>" z zstd)
target_link_options(cruller_llvm INTERFACE -fuse-ld=lld -B${llvm_programs} -Wl,--gc-sections)

cruller_library(jit USES cruller_common cruller_gen cruller_llvm cruller_built_ins)
# LLVM reads the bitcode of its earlier versions.
find_program(CRULLER_SPIRV_TRANSLATOR NAMES llvm-spirv-19 llvm-spirv-18 llvm-spirv-17 llvm-spirv-16 llvm-spirv-15)
set(translator $<IF:$<BOOL:${CRULLER_SPIRV_TRANSLATOR}>,${CRULLER_SPIRV_TRANSLATOR},/usr/bin/llvm-spirv-15>)
set_source_files_properties(frontend/spirv.cpp PROPERTIES COMPILE_DEFINITIONS SPIRV_TRANSLATOR="${translator}")
set(base_header ${llvm_folder}/clang/19/include/opencl-c-base.h)
set(group_functions ${CMAKE_CURRENT_SOURCE_DIR}/frontend/group_functions.cl)
set(intel_functions ${CMAKE_CURRENT_SOURCE_DIR}/frontend/intel_functions.cl)
set_source_files_properties(frontend/prelude.cpp PROPERTIES
  COMPILE_DEFINITIONS "CLANG_BASE_HEADER=\"${base_header}\";GROUP_FUNCTIONS_HEADER=\"${group_functions}\";\
INTEL_FUNCTIONS_HEADER=\"${intel_functions}\""
  OBJECT_DEPENDS "${base_header};${group_functions};${intel_functions}")

# Static and not position-independent: relocating LLVM would take longer than compiling a small kernel.
add_executable(cruller-compiler service/main.cpp)
cruller_defaults(cruller-compiler)
target_compile_definitions(cruller-compiler PRIVATE CRULLER_VERSION="${PROJECT_VERSION}")
target_link_libraries(cruller-compiler PRIVATE cruller_jit)
target_link_options(cruller-compiler PRIVATE -Wl,--build-id=sha1)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")  # The sanitizers need the dynamic linker.
  target_link_options(cruller-compiler PRIVATE -static)
endif()
set_target_properties(cruller-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

cruller_define_compiler_target(${PROJECT_BINARY_DIR}/cruller-compiler)
add_dependencies(cruller_compiler_image cruller-compiler)
