# The check as one file, with its kernels inside.
add_executable(cruller-gen-check main.cpp)
cruller_defaults(cruller-gen-check)
target_link_libraries(cruller-gen-check PRIVATE cruller_check Cruller::simulator)
target_link_options(cruller-gen-check PRIVATE LINKER:--gc-sections,--strip-all)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")  # The sanitizers need the dynamic linker.
  target_link_options(cruller-gen-check PRIVATE -static LINKER:--no-warnings)
endif()
set_target_properties(cruller-gen-check PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
cruller_embed_kernels(cruller-gen-check FILES ../steps.cl NAME cpu OPTIONS "-cl-std=CL3.0 -w -D WIDTHS=1" TARGETS x86-64-v2)
cruller_embed_kernels(cruller-gen-check FILES ../steps.cl NAME gen7 OPTIONS "-cl-std=CL3.0 -w -D WIDTHS=2" TARGETS gen7 gen7.5)
cruller_embed_kernels(cruller-gen-check FILES ../steps.cl NAME gen8 OPTIONS "-cl-std=CL3.0 -w -D WIDTHS=3" TARGETS gen8 gen9)
