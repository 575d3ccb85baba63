# What scripts/test-kiosk runs in its guest. They are built everywhere, so that they keep building.
add_executable(kiosk-cache cache_main.cpp)
cruller_defaults(kiosk-cache)
target_link_libraries(kiosk-cache PRIVATE cruller)

add_executable(kiosk-frames frames_test.cpp)
cruller_defaults(kiosk-frames)
target_compile_options(kiosk-frames PRIVATE -O0)
target_include_directories(kiosk-frames PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(kiosk-frames SYSTEM PRIVATE ${DRM_INCLUDE_DIR})
target_compile_definitions(kiosk-frames PRIVATE CATCH_CONFIG_FAST_COMPILE)
target_link_libraries(kiosk-frames PRIVATE cruller_test_main cruller_test_opencl drm gbm EGL GLESv2)
