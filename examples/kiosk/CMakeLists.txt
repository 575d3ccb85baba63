# One static file with its kernels inside. This folder builds by itself too, against an installed Cruller.
cmake_minimum_required(VERSION 3.25)
project(Kiosk C)
if(NOT TARGET Cruller::cruller)
  find_package(Cruller REQUIRED)
endif()

add_executable(kiosk kiosk.c)
target_link_libraries(kiosk PRIVATE Cruller::sealed)
target_link_options(kiosk PRIVATE -static)
cruller_embed_kernels(kiosk FILES plasma.cl)
