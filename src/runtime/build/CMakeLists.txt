include(GNUInstallDirs)
option(CRULLER_USE_BUILD_TREE "Let the runtime find the compiler in this build tree; off for packages" ON)

cruller_library(build USES cruller_cache cruller_runtime ${CMAKE_DL_LIBS})
cruller_keep_small(build)
set(folders ${CMAKE_INSTALL_FULL_BINDIR})
if(CRULLER_USE_BUILD_TREE)
  set(folders ${PROJECT_BINARY_DIR}:${folders})
endif()
target_sources(cruller_build PRIVATE compiler_folders.c)
set_source_files_properties(compiler_folders.c PROPERTIES COMPILE_DEFINITIONS "COMPILER_FOLDERS=\"${folders}\"")

# Cruller::sealed: the runtime for a host whose programs are all in bundles. See builder.cpp.
add_library(cruller_sealed INTERFACE)
add_library(Cruller::sealed ALIAS cruller_sealed)
target_link_libraries(cruller_sealed INTERFACE cruller)
target_link_options(cruller_sealed INTERFACE LINKER:--defsym=cruller_build=cruller_build_sealed,--undefined=cruller_build_sealed,--gc-sections)
