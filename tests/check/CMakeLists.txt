cruller_test(check USES cruller_check cruller_sim)
add_dependencies(check_tests cruller-gen-check)
