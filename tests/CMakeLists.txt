find_package(Catch2 2 REQUIRED)

add_subdirectory(support)
add_subdirectory(common)
add_subdirectory(cache)
if(TARGET cruller-compiler)
  add_subdirectory(runtime/build)
  add_subdirectory(cli)
endif()
