cruller_test(generator USES cruller_test_opencl)
# 200 kernels in all. A processor that lacks a target runs that share on its best one.
set_tests_properties(generator PROPERTIES ENVIRONMENT "GENERATOR_FIRST=0;GENERATOR_COUNT=100")
add_test(NAME generator_v2 COMMAND generator_tests)
set_tests_properties(generator_v2 PROPERTIES ENVIRONMENT "CRULLER_CPU_TARGET=x86-64-v2;GENERATOR_FIRST=100;GENERATOR_COUNT=40")
add_test(NAME generator_v3 COMMAND sh -c "grep -q avx2 /proc/cpuinfo && export CRULLER_CPU_TARGET=x86-64-v3; exec $0" $<TARGET_FILE:generator_tests>)
set_tests_properties(generator_v3 PROPERTIES ENVIRONMENT "GENERATOR_FIRST=140;GENERATOR_COUNT=60")
