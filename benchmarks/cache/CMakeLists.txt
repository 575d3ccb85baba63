add_executable(cruller-bench-cache main.cpp)
cruller_defaults(cruller-bench-cache)
target_link_libraries(cruller-bench-cache PRIVATE cruller_build)
set_target_properties(cruller-bench-cache PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
