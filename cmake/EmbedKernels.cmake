# cruller_embed_kernels(TARGET FILES file.cl... [NAME name] [OPTIONS "build options"] [TARGETS target...]
#                       [RECORDINGS file...])
#
# Compiles the files when TARGET is built, and links their source and their bundle into it, so that it needs no
# compiler, cache or other file to run. The generated header NAME.h (default kernels.h) declares NAME_FILE for each
# file's source, and NAME_options: give those to clCreateProgramWithSource and clBuildProgram.
#
# Headers are looked for beside the files and in the -I folders of OPTIONS, which are relative to the current source
# folder. TARGETS default to every target of the program's processor. The variants that RECORDINGS (from
# `cruller record`) hold are linked in too. A cross build runs the build machine's `cruller` and its compiler.
function(cruller_embed_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;OPTIONS" "FILES;TARGETS;RECORDINGS")
  list(APPEND arg_FILES ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_FILES)
    message(FATAL_ERROR "cruller_embed_kernels(${target}) needs FILES")
  endif()
  if(CMAKE_CROSSCOMPILING)
    cmake_path(GET CRULLER_BORROWED_COMPILER PARENT_PATH beside)
    find_program(CRULLER_BORROWED_COMMAND cruller HINTS ${beside} DOC "The build machine's cruller command")
    if(NOT CRULLER_BORROWED_COMMAND)
      message(FATAL_ERROR "cruller_embed_kernels(${target}) needs the build machine's cruller command in a cross build: "
                          "put it on the PATH, or set CRULLER_BORROWED_COMMAND")
    endif()
    set(command ${CRULLER_BORROWED_COMMAND})
    set(compiler ${CRULLER_BORROWED_COMPILER})
  elseif(NOT TARGET Cruller::command)
    message(FATAL_ERROR "cruller_embed_kernels(${target}) needs the cruller command, which is not built or installed")
  else()
    set(command Cruller::command)
    set(compiler "")
    if(TARGET cruller-compiler)
      set(compiler $<TARGET_FILE:cruller-compiler>)
    endif()
  endif()
  # `cpu` is the processor that the program is for, which the command may not be running on.
  if(NOT arg_TARGETS)
    set(arg_TARGETS cpu)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
    list(TRANSFORM arg_TARGETS REPLACE "^cpu$" arm64)
  else()
    list(TRANSFORM arg_TARGETS REPLACE "^cpu$" x86-64)
  endif()
  if(NOT arg_NAME)
    set(arg_NAME kernels)
  endif()

  list(APPEND arg_FILES ${arg_RECORDINGS})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-kernels)
  file(MAKE_DIRECTORY ${folder})
  set(stem ${folder}/${arg_NAME})
  list(TRANSFORM arg_TARGETS PREPEND --target=)
  set(tools ${command})
  if(compiler)
    list(APPEND tools ${compiler})
    list(APPEND command --compiler ${compiler})
  endif()
  add_custom_command(OUTPUT ${stem}.c ${stem}.h DEPENDS ${arg_FILES} ${tools} DEPFILE ${stem}.d
    COMMAND ${command} embed -o ${stem}.c --options "${arg_OPTIONS} " ${arg_TARGETS} -- ${arg_FILES}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Compiling the kernels of ${target}" VERBATIM)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "C" IN_LIST languages)
    set_source_files_properties(${stem}.c PROPERTIES LANGUAGE CXX)
  endif()
  set_source_files_properties(${stem}.c PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${stem}.c ${stem}.h)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
