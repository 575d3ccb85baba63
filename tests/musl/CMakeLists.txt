# A project of its own, which scripts/test-musl builds with toolchain.cmake.
cmake_minimum_required(VERSION 3.25)
project(CrullerOnMusl C CXX)

add_compile_options(-Werror)
add_library(glibc_names OBJECT glibc_names.c)
add_subdirectory(../.. cruller EXCLUDE_FROM_ALL)

add_subdirectory(../../examples/kiosk kiosk)
add_executable(small_stacks small_stacks.c)
target_link_libraries(small_stacks PRIVATE Cruller::cruller)
foreach(program IN ITEMS kiosk small_stacks)
  target_sources(${program} PRIVATE $<TARGET_OBJECTS:glibc_names>)
endforeach()
