__asm__(
    ".section .rodata\n"
    ".globl cruller_library_begin, cruller_library_end\n"
    "cruller_library_begin:\n"
    ".incbin \"" PACKED_LIBRARY
    "\"\n"
    "cruller_library_end:\n");
