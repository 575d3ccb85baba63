# GCC and musl, for static programs. Debian has no C++ library, zstd or SQLite for musl, so this borrows glibc's
# archives of them, which need little that musl lacks. A real toolchain for musl needs none of this.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_HOST_SYSTEM_PROCESSOR})
set(CMAKE_C_COMPILER gcc)
set(CMAKE_CXX_COMPILER g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(gnu ${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu)

# Only these of the machine's files are in sight, so that none of glibc's own can be taken.
cmake_path(SET borrowed NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/musl/borrowed)
file(MAKE_DIRECTORY ${borrowed}/include ${borrowed}/lib)
foreach(path IN ITEMS linux asm-generic ${gnu}/asm CL EGL GL KHR libdrm va sqlite3.h xxhash.h zstd.h)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK /usr/include/${path} ${borrowed}/include/${name} SYMBOLIC)
endforeach()
foreach(name IN ITEMS libsqlite3.a libzstd.a)
  file(CREATE_LINK /usr/lib/${gnu}/${name} ${borrowed}/lib/${name} SYMBOLIC)
endforeach()
set(CMAKE_FIND_ROOT_PATH ${borrowed})
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)

set(CMAKE_C_FLAGS_INIT "-specs=/usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-musl/musl-gcc.specs -idirafter ${borrowed}/include")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -isystem /usr/include/c++/12 -isystem /usr/include/${gnu}/c++/12")
string(APPEND CMAKE_CXX_FLAGS_INIT " -include ${CMAKE_CURRENT_LIST_DIR}/glibc_names.h")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -L${borrowed}/lib -Wl,--eh-frame-hdr")
