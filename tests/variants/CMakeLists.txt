find_package(nlohmann_json 3 REQUIRED)

cruller_test(variants USES cruller_test_opencl nlohmann_json::nlohmann_json)
add_dependencies(variants_tests cruller_command cruller-compiler)
if(CMAKE_CROSSCOMPILING)
  # Its programs start each other, which an emulator cannot follow. tests/aarch64 does its job.
  set_source_files_properties(shipping_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
  return()
endif()

foreach(host IN ITEMS frames_host sealed_frames_host)
  add_executable(${host} host.c)
  cruller_defaults(${host})
endforeach()
target_link_libraries(frames_host PRIVATE Cruller::cruller Cruller::simulator)

set(kernel ${CMAKE_CURRENT_SOURCE_DIR}/window.cl)
set(recording ${CMAKE_CURRENT_BINARY_DIR}/window.builds)
add_custom_command(OUTPUT ${recording} DEPENDS ${kernel} frames_host cruller_command cruller-compiler
  COMMAND ${CMAKE_COMMAND} -E env CRULLER_DEVICE=cpu CRULLER_SPECIALISE=on $<TARGET_FILE:cruller_command> --cache-dir none
          --compiler $<TARGET_FILE:cruller-compiler> record -o ${recording} -- $<TARGET_FILE:frames_host> 20 ${kernel})
cruller_embed_kernels(sealed_frames_host FILES window.cl RECORDINGS ${recording})
target_link_libraries(sealed_frames_host PRIVATE Cruller::sealed)
target_compile_definitions(sealed_frames_host PRIVATE EMBEDDED)
set_target_properties(sealed_frames_host PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Its header is not there to lint.

add_dependencies(variants_tests frames_host sealed_frames_host)
# Without FMA, LLVM's arithmetic and the processor's differ in other places.
add_test(NAME variants_v2 COMMAND variants_tests "[same-bits]")
set_tests_properties(variants_v2 PROPERTIES ENVIRONMENT "CRULLER_CPU_TARGET=x86-64-v2;GENERATOR_FIRST=100;GENERATOR_COUNT=4")
