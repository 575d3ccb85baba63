add_executable(cruller-bench-gl main.cpp)
cruller_defaults(cruller-bench-gl)
target_link_libraries(cruller-bench-gl PRIVATE cruller EGL GL)
set_target_properties(cruller-bench-gl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
