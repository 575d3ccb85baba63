find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

cruller_library(common USES Threads::Threads)
target_include_directories(cruller_common SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
