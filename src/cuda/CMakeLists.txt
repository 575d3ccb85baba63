cruller_library(cuda USES cruller_runtime cruller_cache ${CMAKE_DL_LIBS})
target_link_options(cruller_sealed INTERFACE LINKER:--defsym=cruller_cubin=cruller_cubin_sealed,--undefined=cruller_cubin_sealed)
