add_executable(frozen_host host.c)
cruller_defaults(frozen_host)
target_link_libraries(frozen_host PRIVATE Cruller::cruller Cruller::simulator)

cruller_test(compatibility)
add_dependencies(compatibility_tests frozen_host cruller_command cruller-compiler)
