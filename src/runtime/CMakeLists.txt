include(${PROJECT_SOURCE_DIR}/cmake/BuiltIns.cmake)
cruller_library(runtime USES cruller_common cruller_built_in_table)
target_compile_definitions(cruller_runtime PUBLIC CRULLER_VERSION="${PROJECT_VERSION}")
