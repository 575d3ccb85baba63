cruller_library(gen USES cruller_common cruller_llvm)
