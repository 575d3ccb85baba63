# The tests here run on the build machine, and start the hosts of build-aarch64/ under QEMU. scripts/test-aarch64 runs them.
function(static_host name source)
  add_executable(${name} ${source})
  cruller_defaults(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE -static LINKER:--no-warnings)
endfunction()

if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")  # The sanitizers need the dynamic linker.
  # libstdc++ is first, or one of its templates would be taken from the object that has Catch2's `main`.
  static_host(run-workload workload_main.cpp stdc++ cruller_test_opencl)
endif()
if(CMAKE_CROSSCOMPILING)
  static_host(frames_host ../variants/host.c Cruller::cruller)
  static_host(plain_host ../cli/host.c Cruller::cruller)
  return()
endif()

find_package(nlohmann_json 3 REQUIRED)
cruller_test(aarch64 USES cruller_test_opencl nlohmann_json::nlohmann_json)
set_tests_properties(aarch64 PROPERTIES DISABLED ON)
add_dependencies(aarch64_tests cruller_command cruller-compiler frames_host plain_host kiosk)
