cruller_library(runtime USES cruller_common)
