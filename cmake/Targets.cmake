# The settings that every target shares. They are set per target, so that a parent project's flags stay its own.
function(cruller_defaults target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror>
                                           -ffunction-sections -fdata-sections)
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# cruller_part_needs(OPTION WHAT VARIABLE...): turns the option off, in this folder, unless all the variables are true.
# So a parent project builds on a machine that lacks what only this part needs.
function(cruller_part_needs option what)
  foreach(variable IN LISTS ARGN)
    if(NOT ${variable} AND CRULLER_BUILD_TESTS)
      message(FATAL_ERROR "The tests need ${what}. Install them, or set CRULLER_BUILD_TESTS=OFF.")
    elseif(NOT ${variable})
      message(STATUS "Cruller: going on as with ${option}=OFF, for want of ${what}")
      set(${option} OFF PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# cruller_library(NAME [WITHOUT pattern] [USES targets...]): the static library cruller_NAME, of every source below this
# folder, but for those of folders that have a list of their own, and those whose path ends in /PATTERN.cpp.
function(cruller_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "WITHOUT" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "/(${arg_WITHOUT})\\.cpp$")
  endif()
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  file(GLOB inner_lists */CMakeLists.txt)
  foreach(inner_list IN LISTS inner_lists)
    cmake_path(GET inner_list PARENT_PATH inner)
    file(GLOB_RECURSE inner_sources ${inner}/*.cpp)
    list(REMOVE_ITEM sources ${inner_sources})
  endforeach()
  add_library(cruller_${name} STATIC ${sources})
  cruller_defaults(cruller_${name})
  set_target_properties(cruller_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                   VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(cruller_${name} PUBLIC ${arg_USES})
endfunction()

# cruller_keep_small(NAME): for a part of hosts whose size matters more than its speed.
function(cruller_keep_small name)
  target_compile_options(cruller_${name} PRIVATE $<$<CONFIG:Release>:-Os>)
endfunction()

# cruller_test(NAME [USES targets...]): the Catch2 program NAME_tests, of every source in this folder.
function(cruller_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_executable(${name}_tests ${sources})
  cruller_defaults(${name}_tests)
  target_compile_options(${name}_tests PRIVATE -O0)  # Catch2's macros take five times as long to optimise.
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_tests PRIVATE CATCH_CONFIG_FAST_COMPILE)
  target_link_libraries(${name}_tests PRIVATE cruller_test_main ${arg_USES})
  # QEMU cannot start a thread after a fork.
  if(CMAKE_CROSSCOMPILING)
    set(selection "~[.]~[no-emulator]")
  endif()
  add_test(NAME ${name} COMMAND ${name}_tests ${selection})
endfunction()
