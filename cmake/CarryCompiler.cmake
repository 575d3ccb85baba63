# Defines Cruller::compiler: a host that links it carries the file `compiler` inside, and runs it from memory.
function(cruller_define_compiler_target compiler)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/cruller_compiler_image.c)
  # The runtime has weak references to these two symbols.
  file(CONFIGURE OUTPUT ${source} CONTENT [[
__asm__(".pushsection .rodata.cruller_compiler, \"a\"\n"
        ".globl cruller_compiler_image, cruller_compiler_image_size\n"
        "cruller_compiler_image: .incbin \"@compiler@\"\n"
        "1: .balign 8\n"
        "cruller_compiler_image_size: .quad 1b - cruller_compiler_image\n"
        ".popsection\n");
]] @ONLY)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "C" IN_LIST languages)
    set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
  endif()
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${compiler} SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(cruller_compiler_image STATIC EXCLUDE_FROM_ALL ${source})
  set_target_properties(cruller_compiler_image PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  # A weak reference takes nothing out of an archive.
  target_link_options(cruller_compiler_image INTERFACE LINKER:--undefined=cruller_compiler_image)
  add_library(Cruller::compiler ALIAS cruller_compiler_image)
endfunction()
