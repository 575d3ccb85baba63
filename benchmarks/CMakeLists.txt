add_subdirectory(cache)

# It reaches every driver, Cruller included, through the ICD loader.
find_library(OPENCL_LOADER OpenCL)
if(NOT OPENCL_LOADER)
  return()
endif()
set(support ${PROJECT_SOURCE_DIR}/tests/support)
add_executable(cruller-bench main.cpp measure.cpp chart.cpp ${support}/opencl.cpp ${support}/workload.cpp ${support}/kernel_generator.cpp)
cruller_defaults(cruller-bench)
target_include_directories(cruller-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cruller-bench PRIVATE cruller_test_main ${OPENCL_LOADER})
set_target_properties(cruller-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(cruller-bench-motion motion/main.cpp measure.cpp ${support}/opencl.cpp ${support}/workload.cpp)
cruller_defaults(cruller-bench-motion)
target_include_directories(cruller-bench-motion PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cruller-bench-motion PRIVATE cruller_test_main ${OPENCL_LOADER})
set_target_properties(cruller-bench-motion PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
