cruller_test(gen USES cruller_gen cruller_sim cruller_test_opencl)
add_dependencies(gen_tests cruller-compiler)
