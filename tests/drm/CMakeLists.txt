cruller_test(drm USES cruller_drm cruller_test_opencl)
add_dependencies(drm_tests cruller_command cruller-i915-sim)
