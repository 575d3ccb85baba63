# The built-in library: each folder's OpenCL C becomes bitcode, which is packed and embedded in the compiler.
set(packed ${CMAKE_CURRENT_BINARY_DIR}/library.pack)
add_library(cruller_built_ins STATIC embed.c)
set_source_files_properties(embed.c PROPERTIES COMPILE_DEFINITIONS "PACKED_LIBRARY=\"${packed}\"" OBJECT_DEPENDS ${packed})
if(CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${packed} DEPENDS ${runnable_compiler} COMMAND ${runnable_compiler} --write-library ${packed})
  return()
endif()

find_program(OPENCL_CLANG clang-19 REQUIRED)
find_file(LIBCLC nvptx64--nvidiacl.bc PATHS /usr/lib/clc /usr/share/clc /usr/lib64/clc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cl)
list(FILTER sources EXCLUDE REGEX "^built_in/")
foreach(source IN LISTS sources)
  cmake_path(REPLACE_EXTENSION source bc OUTPUT_VARIABLE output)
  cmake_path(GET source PARENT_PATH layer)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${layer})
  add_custom_command(OUTPUT ${output} DEPENDS ${source} DEPFILE ${output}.d
    COMMAND ${OPENCL_CLANG} -target spir64 -cl-std=CL3.0 -cl-no-stdinc -Xclang -finclude-default-header
            -O1 -fno-strict-aliasing -cl-fp32-correctly-rounded-divide-sqrt -Werror -Wno-atomic-alignment
            -Wno-bitwise-conditional-parentheses -I ${CMAKE_CURRENT_SOURCE_DIR}
            -MD -MF ${output}.d -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output})
  list(APPEND bitcode ${output})
endforeach()

add_executable(cruller-pack-library ${PROJECT_SOURCE_DIR}/src/jit/library/pack_main.cpp)
cruller_defaults(cruller-pack-library)
target_link_libraries(cruller-pack-library PRIVATE cruller_llvm)

add_custom_command(OUTPUT ${packed} DEPENDS cruller-pack-library libclc.txt ${bitcode}
  COMMAND cruller-pack-library ${packed} ${LIBCLC} ${CMAKE_CURRENT_SOURCE_DIR}/libclc.txt ${bitcode})
