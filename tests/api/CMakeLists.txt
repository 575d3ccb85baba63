find_package(nlohmann_json 3 REQUIRED)

add_library(test_va_driver MODULE va_driver/main.c)
cruller_defaults(test_va_driver)
target_include_directories(test_va_driver SYSTEM PRIVATE ${DRM_INCLUDE_DIR})
set_target_properties(test_va_driver PROPERTIES PREFIX "" OUTPUT_NAME test_drv_video)

cruller_test(api USES cruller_test_opencl nlohmann_json::nlohmann_json va)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(api_tests SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_compile_definitions(api_tests PRIVATE VA_DRIVER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME api_with_no_gpu COMMAND api_tests "a host written for Beignet*")
set_tests_properties(api_with_no_gpu PROPERTIES ENVIRONMENT CRULLER_DEVICE=cpu)
add_dependencies(api_tests test_va_driver)

# It lies beside the test, which may run on a machine with a card and no LLVM.
add_custom_command(OUTPUT spir_1_2.bc DEPENDS spir_1_2.ll COMMAND llvm-as-19 ${CMAKE_CURRENT_SOURCE_DIR}/spir_1_2.ll -o spir_1_2.bc)
target_sources(api_tests PRIVATE spir_1_2.bc)
