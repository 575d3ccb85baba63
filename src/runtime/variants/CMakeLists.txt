cruller_library(variants USES cruller_build)
cruller_keep_small(variants)
