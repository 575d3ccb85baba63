# A camera on a screen, as one static file. This folder builds by itself too, against an installed Cruller.
cmake_minimum_required(VERSION 3.25)
project(Camera CXX)
if(NOT TARGET Cruller::cruller)
  find_package(Cruller REQUIRED)
endif()
find_path(DRM_INCLUDE_DIR drm_fourcc.h PATH_SUFFIXES libdrm REQUIRED)

add_executable(camera main.cpp camera.cpp display.cpp)
target_compile_features(camera PRIVATE cxx_std_20)
target_include_directories(camera SYSTEM PRIVATE ${DRM_INCLUDE_DIR})
target_link_libraries(camera PRIVATE Cruller::sealed drm)
target_link_options(camera PRIVATE -static)
cruller_embed_kernels(camera FILES spotlight.cl)
