cruller_test(gl USES cruller_test_opencl EGL GL X11 ${CMAKE_DL_LIBS})
add_test(NAME gl_of_gles_3.0 COMMAND ${CMAKE_COMMAND} -E env MESA_GLES_VERSION_OVERRIDE=3.0 $<TARGET_FILE:gl_tests> "a texture goes*")
add_test(NAME gl_of_glx COMMAND xvfb-run -a $<TARGET_FILE:gl_tests> [.glx])
add_test(NAME gl_example COMMAND xvfb-run -a ${CMAKE_COMMAND} -E env CRULLER_CACHE_DIR=none $<TARGET_FILE:window> 3)
