if(CRULLER_WITH_FLEET)
  find_package(CURL QUIET)
  find_path(HIREDIS_INCLUDE_DIR hiredis/hiredis.h)
  find_library(HIREDIS_LIBRARY hiredis)
  find_path(SODIUM_INCLUDE_DIR sodium.h)
  find_library(SODIUM_LIBRARY sodium)
  cruller_part_needs(CRULLER_WITH_FLEET "libcurl, hiredis and libsodium"
                     CURL_FOUND HIREDIS_INCLUDE_DIR HIREDIS_LIBRARY SODIUM_INCLUDE_DIR SODIUM_LIBRARY)
endif()

# Only the command links this, so a host needs no network library.
if(CRULLER_WITH_FLEET)
  cruller_library(fleet WITHOUT "without_libraries" USES cruller_cache CURL::libcurl ${HIREDIS_LIBRARY} ${SODIUM_LIBRARY})
  target_include_directories(cruller_fleet SYSTEM PRIVATE ${HIREDIS_INCLUDE_DIR} ${SODIUM_INCLUDE_DIR})
else()
  cruller_library(fleet WITHOUT "http|keys|redis|remote" USES cruller_cache)
endif()
target_compile_definitions(cruller_fleet PRIVATE CRULLER_WITH_FLEET=$<BOOL:${CRULLER_WITH_FLEET}>)
