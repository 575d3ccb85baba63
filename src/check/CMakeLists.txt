set(text ${CMAKE_CURRENT_BINARY_DIR}/steps_text.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS steps.cl)
file(READ steps.cl steps)
file(CONFIGURE OUTPUT ${text} CONTENT "#pragma once\ninline constexpr char steps_text[] = R\"cl(@steps@)cl\";\n" @ONLY)

cruller_library(check USES cruller_api)
target_include_directories(cruller_check PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
