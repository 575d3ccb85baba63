cruller_library(sim USES Threads::Threads)
cruller_keep_small(sim)
target_include_directories(cruller_sim SYSTEM PRIVATE ${DRM_INCLUDE_DIR})

add_library(cruller-i915-sim SHARED preload/main.cpp)
cruller_defaults(cruller-i915-sim)
target_include_directories(cruller-i915-sim SYSTEM PRIVATE ${DRM_INCLUDE_DIR})
target_compile_options(cruller-i915-sim PRIVATE -U_FORTIFY_SOURCE)  # Its inline `open` would clash with ours.
target_link_libraries(cruller-i915-sim PRIVATE cruller_sim ${CMAKE_DL_LIBS})
set_target_properties(cruller-i915-sim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
