add_subdirectory(cache)

# These reach every driver, Cruller included, through the ICD loader.
find_library(OPENCL_LOADER OpenCL)
if(NOT OPENCL_LOADER)
  return()
endif()
set(support ${PROJECT_SOURCE_DIR}/tests/support)
add_library(cruller_bench STATIC measure.cpp table.cpp ${support}/opencl.cpp ${support}/workload.cpp ${support}/kernel_generator.cpp)
cruller_defaults(cruller_bench)
target_include_directories(cruller_bench PUBLIC . ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cruller_bench PUBLIC cruller_test_main ${OPENCL_LOADER})

function(cruller_benchmark name)
  add_executable(${name} ${ARGN})
  cruller_defaults(${name})
  target_link_libraries(${name} PRIVATE cruller_bench)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

cruller_benchmark(cruller-bench kernels/main.cpp kernels/chart.cpp)
cruller_benchmark(cruller-bench-host host/main.cpp host/large_program.cpp)
cruller_benchmark(cruller-bench-motion motion/main.cpp)
cruller_benchmark(cruller-bench-scaling scaling/main.cpp)
