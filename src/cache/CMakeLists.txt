find_path(SQLITE_INCLUDE_DIR sqlite3.h REQUIRED)

# By name, so that a host linked with -static gets the archives, and any other shares the system's one SQLite.
cruller_library(cache USES cruller_common sqlite3)
cruller_keep_small(cache)
target_include_directories(cruller_cache SYSTEM PRIVATE ${SQLITE_INCLUDE_DIR})
