find_package(nlohmann_json 3 REQUIRED)

# One host program, in the three ways that a kiosk may be built.
foreach(host IN ITEMS plain_host embedding_host compiling_host)
  add_executable(${host} host.c)
  cruller_defaults(${host})
  target_link_libraries(${host} PRIVATE Cruller::cruller)
endforeach()
target_link_libraries(plain_host PRIVATE Cruller::simulator)
cruller_embed_kernels(embedding_host FILES kernels/scaled.cl OPTIONS "-D OFFSET=5")
target_compile_definitions(embedding_host PRIVATE EMBEDDED)
set_target_properties(embedding_host PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Its header is not there to lint.
target_link_libraries(compiling_host PRIVATE Cruller::compiler)

cruller_test(cli USES nlohmann_json::nlohmann_json)
add_dependencies(cli_tests cruller_command cruller-compiler cruller-i915-sim plain_host embedding_host compiling_host)
