# A stranger's project. With REPOSITORY it builds Cruller as its own part; otherwise it finds an install.
cmake_minimum_required(VERSION 3.25)
project(Consumer C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Cruller GIT_REPOSITORY ${REPOSITORY} GIT_TAG HEAD)
  FetchContent_MakeAvailable(Cruller)
else()
  find_package(Cruller 0.1 REQUIRED)
endif()

add_executable(minimal ../../../examples/minimal/minimal.c)
target_link_libraries(minimal PRIVATE Cruller::cruller)

add_executable(simulating ../../../examples/minimal/minimal.c)
target_link_libraries(simulating PRIVATE Cruller::cruller Cruller::simulator)
