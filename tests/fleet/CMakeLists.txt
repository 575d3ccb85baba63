find_package(nlohmann_json 3 REQUIRED)

cruller_test(fleet USES cruller_fleet nlohmann_json::nlohmann_json)
add_dependencies(fleet_tests cruller_command cruller-compiler plain_host frames_host)
