cruller_library(drm USES cruller_runtime)
target_include_directories(cruller_drm SYSTEM PUBLIC ${DRM_INCLUDE_DIR})

add_subdirectory(simulated)
