cruller_library(cuda USES cruller_runtime cruller_cache ${CMAKE_DL_LIBS})
