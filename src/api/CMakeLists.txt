list(TRANSFORM devices PREPEND cruller_ OUTPUT_VARIABLE device_libraries)
if(CRULLER_WITH_GL)
  find_path(GL_INCLUDE_DIR GL/glcorearb.h)
  find_path(EGL_INCLUDE_DIR EGL/eglext.h)
  cruller_part_needs(CRULLER_WITH_GL "the headers of GL and EGL" GL_INCLUDE_DIR EGL_INCLUDE_DIR)
endif()
if(CRULLER_WITH_GL)
  cruller_library(api WITHOUT "without_gl" USES ${device_libraries} cruller_variants)
  target_include_directories(cruller_api SYSTEM PRIVATE ${GL_INCLUDE_DIR} ${EGL_INCLUDE_DIR})
else()
  cruller_library(api WITHOUT "gl/[a-z_]+" USES ${device_libraries} cruller_variants)
endif()
target_compile_definitions(cruller_api PRIVATE CRULLER_WITH_GL=$<BOOL:${CRULLER_WITH_GL}>)
target_compile_definitions(cruller_api PUBLIC CRULLER_WITH_CPU=$<BOOL:${CRULLER_WITH_CPU}> CRULLER_WITH_GEN=$<BOOL:${CRULLER_WITH_GEN}>
                           CRULLER_WITH_CUDA=$<BOOL:${CRULLER_WITH_CUDA}>)
find_path(VA_INCLUDE_DIR va/va_drmcommon.h REQUIRED)
target_include_directories(cruller_api SYSTEM PRIVATE ${VA_INCLUDE_DIR} ${DRM_INCLUDE_DIR})

set(objects "")
foreach(part api ${devices} runtime built_in_table variants build cache common)
  list(APPEND objects $<TARGET_OBJECTS:cruller_${part}>)
endforeach()
set(system_libraries sqlite3 zstd Threads::Threads ${CMAKE_DL_LIBS})

# The runtime as one archive.
add_library(cruller STATIC ${objects})
add_library(Cruller::cruller ALIAS cruller)
target_include_directories(cruller INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(cruller INTERFACE ${system_libraries} "$<$<LINK_LANGUAGE:C>:stdc++;m>")  # For a parent of C alone.
set_target_properties(cruller PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The same runtime for the ICD loader. Its calls must bind to its own entry points, not to the loader's of the same
# names; its threads outlive a dlclose; and its own C++ library saves a C host a millisecond of each start.
add_library(cruller_icd SHARED ${objects})
target_link_libraries(cruller_icd PRIVATE $<TARGET_NAME_IF_EXISTS:Cruller::simulator> ${system_libraries})
target_link_options(cruller_icd PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:-Bsymbolic,-z,nodelete,--gc-sections,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cruller_icd PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME cruller-icd
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/cruller.icd CONTENT "$<TARGET_FILE:cruller_icd>\n")
