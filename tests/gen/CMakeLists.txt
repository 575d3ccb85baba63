cruller_test(gen USES cruller_gen cruller_sim cruller_test_opencl)
add_dependencies(gen_tests cruller-compiler cruller-gen-check)

add_executable(gen_forms forms_main.cpp)
cruller_defaults(gen_forms)
target_include_directories(gen_forms PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gen_forms PRIVATE cruller_sim cruller_test_main)
