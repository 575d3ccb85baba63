cruller_test(packaging)
add_dependencies(packaging_tests cruller cruller_icd cruller_command cruller-compiler kiosk)
