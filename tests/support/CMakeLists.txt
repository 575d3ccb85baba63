add_library(cruller_test_main STATIC main.cpp folders.cpp process.cpp servers.cpp)
cruller_defaults(cruller_test_main)
target_compile_options(cruller_test_main PRIVATE -O0)
target_include_directories(cruller_test_main PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cruller_test_main PUBLIC Catch2::Catch2)
set_target_properties(cruller_test_main PROPERTIES UNITY_BUILD OFF)
set_source_files_properties(folders.cpp PROPERTIES COMPILE_DEFINITIONS
                            "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

add_library(cruller_test_opencl STATIC opencl.cpp workload.cpp kernel_generator.cpp)
cruller_defaults(cruller_test_opencl)
target_include_directories(cruller_test_opencl PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(cruller_test_opencl PUBLIC CL_USE_DEPRECATED_OPENCL_1_1_APIS= CL_USE_DEPRECATED_OPENCL_1_2_APIS=)
target_link_libraries(cruller_test_opencl PUBLIC Cruller::cruller Cruller::simulator cruller_test_main)
