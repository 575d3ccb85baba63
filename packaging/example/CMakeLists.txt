# An application's Debian package that warms its kernels when it is installed.
cmake_minimum_required(VERSION 3.25)
project(cruller-example VERSION 1.0 LANGUAGES C)
find_package(Cruller REQUIRED)

add_executable(cruller-example ../../examples/minimal/minimal.c)
target_link_libraries(cruller-example PRIVATE Cruller::cruller)

# The package ships what the program builds, and not yet the binaries: those depend on the machine.
add_custom_command(OUTPUT example.builds DEPENDS cruller-example
  COMMAND Cruller::command --cache-dir none --compiler $<TARGET_FILE_DIR:Cruller::command>/cruller-compiler
          record -o example.builds -- $<TARGET_FILE:cruller-example>)
add_custom_target(recording ALL DEPENDS example.builds)

install(TARGETS cruller-example)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/example.builds DESTINATION share/cruller-example)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "" CACHE STRING "The package's Maintainer field, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Example of an application whose kernels are compiled at install")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS cruller)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS cruller-compiler)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
