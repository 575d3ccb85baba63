cmake_minimum_required(VERSION 3.25)
project(Cruller VERSION 0.1.0 LANGUAGES C CXX)

option(CRULLER_BUILD_COMPILER "Build cruller-compiler, which needs Clang and LLVM 19" ON)
option(CRULLER_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/Targets.cmake)
find_package(Threads REQUIRED)

add_subdirectory(src/common)
add_subdirectory(src/cache)
add_subdirectory(src/sim)
add_subdirectory(src/runtime/build)

if(CRULLER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
