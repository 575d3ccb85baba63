find_package(Catch2 2 REQUIRED)

foreach(folder support common cache api cpu drm runtime/build builtins cli compatibility sim examples generator cuda jit gl kiosk variants fleet)
  add_subdirectory(${folder})
endforeach()
if(CRULLER_BUILD_COMPILER)
  add_subdirectory(gen)
  add_subdirectory(packaging)
endif()
