cruller_test(generator USES cruller_test_opencl)
set_tests_properties(generator PROPERTIES ENVIRONMENT "GENERATOR_FIRST=0;GENERATOR_COUNT=300")

function(generate_for name first settings)
  add_test(NAME generator_${name} COMMAND generator_tests)
  set_tests_properties(generator_${name} PROPERTIES ENVIRONMENT "${settings};GENERATOR_FIRST=${first};GENERATOR_COUNT=200"
                                                    SKIP_REGULAR_EXPRESSION "this machine cannot run")
endfunction()
generate_for(v2 300 CRULLER_CPU_TARGET=x86-64-v2)
generate_for(v3 500 CRULLER_CPU_TARGET=x86-64-v3)
generate_for(v4 700 CRULLER_CPU_TARGET=x86-64-v4)
generate_for(gen 900 CRULLER_DEVICE=sim:skl,cpu)
