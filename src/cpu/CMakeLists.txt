cruller_library(cpu USES cruller_runtime)
