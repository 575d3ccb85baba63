cruller_test(jit USES cruller_test_opencl)
add_dependencies(jit_tests cruller-compiler)

if(CRULLER_BUILD_COMPILER)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_test(NAME passes COMMAND python3 -B ${llvm}/build/utils/lit/lit.py --verbose --succinct --workers 1 --param build=${PROJECT_BINARY_DIR}
                               --param llvm_tools=${llvm}/bin ${CMAKE_CURRENT_SOURCE_DIR}/passes)
endif()
