cruller_test(build USES cruller_build)
add_dependencies(build_tests cruller-compiler)
