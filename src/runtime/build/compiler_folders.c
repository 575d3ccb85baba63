/* Where to look for cruller-compiler. It is alone in its file so that installing the archive can replace it. */
__attribute__((visibility("hidden"))) const char cruller_compiler_folders[] = COMPILER_FOLDERS;
