cruller_test(drm USES cruller_drm cruller_test_opencl va va-drm)
add_dependencies(drm_tests cruller_command cruller-i915-sim)
