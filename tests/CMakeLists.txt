find_package(Catch2 2 REQUIRED)

# These run under an emulator too.
foreach(folder support common api cpu builtins generator jit gl variants aarch64)
  add_subdirectory(${folder})
endforeach()
if(CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(folder cache drm runtime/build cli compatibility sim examples cuda kiosk fleet)
  add_subdirectory(${folder})
endforeach()
if(CRULLER_BUILD_COMPILER)
  add_subdirectory(check)
  add_subdirectory(gen)
  add_subdirectory(packaging)
endif()
