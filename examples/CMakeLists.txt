find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

add_library(example_common STATIC common/opencl.cpp common/picture.cpp common/progress.cpp common/video.cpp
                                  common/y4m.cpp)
cruller_defaults(example_common)
target_include_directories(example_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(example_common SYSTEM PRIVATE ${STB_INCLUDE_DIR})
# The simulator is optional. It lets CRULLER_DEVICE=sim:CHIP run the examples on a machine with no Intel GPU.
target_link_libraries(example_common PUBLIC Cruller::cruller Cruller::simulator)

# example(NAME): build/examples/NAME, of NAME/main.cpp. It carries NAME/NAME.cl as text, and builds it when it runs.
function(example name)
  file(READ common/colour.cl shared)
  file(READ ${name}/${name}.cl text)
  file(GENERATE OUTPUT ${name}_source.h CONTENT "inline constexpr char kernel_source[] = R\"cl(${shared}\n${text})cl\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS common/colour.cl ${name}/${name}.cl)

  add_executable(example_${name} ${name}/main.cpp)
  cruller_defaults(example_${name})
  target_include_directories(example_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(example_${name} PRIVATE example_common)
  target_link_options(example_${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,-z,pack-relative-relocs)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

example(filter)
example(motion)

add_executable(minimal minimal/minimal.c)
cruller_defaults(minimal)
target_link_libraries(minimal PRIVATE Cruller::cruller)

if(NOT CMAKE_CROSSCOMPILING)
  add_executable(window window/window.c)
  cruller_defaults(window)
  target_link_libraries(window PRIVATE Cruller::cruller glfw EGL GL)
endif()

add_subdirectory(kiosk)
add_subdirectory(camera)
cruller_defaults(camera)
# The linter runs before their headers are generated.
set_target_properties(kiosk camera PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
