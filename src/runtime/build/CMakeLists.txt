include(GNUInstallDirs)
option(CRULLER_USE_BUILD_TREE "Let the runtime find the compiler in this build tree; off for packages" ON)

cruller_library(build USES cruller_cache ${CMAKE_DL_LIBS})
set(folders ${CMAKE_INSTALL_FULL_BINDIR})
if(CRULLER_USE_BUILD_TREE)
  set(folders ${PROJECT_BINARY_DIR}:${folders})
endif()
set_source_files_properties(compiler_search.cpp PROPERTIES COMPILE_DEFINITIONS "COMPILER_FOLDERS=\"${folders}\"")
