find_package(CURL REQUIRED)
find_library(HIREDIS_LIBRARY hiredis REQUIRED)
find_library(SODIUM_LIBRARY sodium REQUIRED)

# Only the command links this, so a host needs no network library.
cruller_library(fleet USES cruller_cache CURL::libcurl ${HIREDIS_LIBRARY} ${SODIUM_LIBRARY})
