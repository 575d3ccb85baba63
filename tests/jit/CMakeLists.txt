cruller_test(jit USES cruller_test_opencl)
add_dependencies(jit_tests cruller-compiler)

if(CMAKE_CROSSCOMPILING)
  foreach(size 16384 65536)
    add_test(NAME pages_of_${size} COMMAND jit_tests [pages])
    set_tests_properties(pages_of_${size} PROPERTIES ENVIRONMENT QEMU_PAGESIZE=${size})
  endforeach()
elseif(CRULLER_BUILD_COMPILER)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_test(NAME passes COMMAND python3 -B ${llvm}/build/utils/lit/lit.py --verbose --succinct --workers 1 --param build=${PROJECT_BINARY_DIR}
                               --param llvm_tools=${llvm}/bin ${CMAKE_CURRENT_SOURCE_DIR}/passes)
endif()
