cruller_test(jit USES cruller_test_opencl)
add_dependencies(jit_tests cruller-compiler)
