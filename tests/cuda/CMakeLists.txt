# The test program links the stand-in, whose name is the real library's, so that is what the runtime's dlopen finds.
add_library(cuda_stand_in SHARED stand_in/stand_in.cpp)
cruller_defaults(cuda_stand_in)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

cruller_test(cuda USES cruller_test_opencl cuda_stand_in)
add_dependencies(cuda_tests cruller-compiler api_tests)
target_compile_definitions(cuda_tests PRIVATE SPIR_SAMPLE="${PROJECT_BINARY_DIR}/tests/api/spir_1_2.bc")
