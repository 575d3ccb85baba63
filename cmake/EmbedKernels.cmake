# cruller_embed_kernels(TARGET FILES file.cl... [NAME name] [OPTIONS "build options"] [TARGETS target...]
#                       [RECORDINGS file...])
#
# Compiles the files when TARGET is built, and links their source and their bundle into it, so that it needs no
# compiler, cache or other file to run. The generated header NAME.h (default kernels.h) declares NAME_FILE for each
# file's source, and NAME_options: give those to clCreateProgramWithSource and clBuildProgram.
#
# Headers are looked for beside the files and in the -I folders of OPTIONS, which are relative to the current source
# folder. TARGETS default to every CPU target. The variants that RECORDINGS (from `cruller record`) hold are linked in too.
function(cruller_embed_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;OPTIONS" "FILES;TARGETS;RECORDINGS")
  list(APPEND arg_FILES ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_FILES)
    message(FATAL_ERROR "cruller_embed_kernels(${target}) needs FILES")
  endif()
  if(NOT TARGET Cruller::command)
    message(FATAL_ERROR "cruller_embed_kernels(${target}) needs the cruller command, which is not built or installed")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME kernels)
  endif()

  list(APPEND arg_FILES ${arg_RECORDINGS})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-kernels)
  file(MAKE_DIRECTORY ${folder})
  set(stem ${folder}/${arg_NAME})
  list(TRANSFORM arg_TARGETS PREPEND --target=)
  set(tools Cruller::command)
  if(TARGET cruller-compiler)
    list(APPEND tools cruller-compiler)
    set(compiler --compiler $<TARGET_FILE:cruller-compiler>)
  endif()
  add_custom_command(OUTPUT ${stem}.c ${stem}.h DEPENDS ${arg_FILES} ${tools} DEPFILE ${stem}.d
    COMMAND Cruller::command ${compiler} embed -o ${stem}.c --options "${arg_OPTIONS} " ${arg_TARGETS} -- ${arg_FILES}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Compiling the kernels of ${target}" VERBATIM)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "C" IN_LIST languages)
    set_source_files_properties(${stem}.c PROPERTIES LANGUAGE CXX)
  endif()
  set_source_files_properties(${stem}.c PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${stem}.c ${stem}.h)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
