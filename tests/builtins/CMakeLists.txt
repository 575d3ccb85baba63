cruller_test(builtins USES cruller_test_opencl)
add_dependencies(builtins_tests cruller-compiler)
if(CMAKE_CROSSCOMPILING)
  return()
endif()
# The oldest processors have their own code for halves and for fused multiply-add.
add_test(NAME builtins_sse COMMAND builtins_tests "[by-processor]")
set_tests_properties(builtins_sse PROPERTIES ENVIRONMENT "CRULLER_CPU_TARGET=x86-64-v2;CRULLER_DEVICE=cpu")
