find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

cruller_library(cli USES cruller_api cruller_fleet $<TARGET_NAME_IF_EXISTS:cruller_check> nlohmann_json::nlohmann_json)

add_executable(cruller_command main.cpp)
add_executable(Cruller::command ALIAS cruller_command)
cruller_defaults(cruller_command)
target_compile_options(cruller_command PRIVATE -O0)  # CLI11 takes long to optimise, and runs for microseconds.
target_link_libraries(cruller_command PRIVATE cruller_cli $<TARGET_NAME_IF_EXISTS:Cruller::simulator> CLI11::CLI11)
target_link_options(cruller_command PRIVATE LINKER:-z,stack-size=8388608)  # musl's threads have 128 KiB otherwise.
set_target_properties(cruller_command PROPERTIES OUTPUT_NAME cruller RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
