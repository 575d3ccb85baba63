cruller_library(drm USES cruller_runtime)
cruller_keep_small(drm)
target_include_directories(cruller_drm SYSTEM PUBLIC ${DRM_INCLUDE_DIR})

add_subdirectory(simulated)
