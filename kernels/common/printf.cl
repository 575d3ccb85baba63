// The buffer's side of printf; passes/lower_printf.h has the rest, and common/kernel_io.h the layout.
#include "library.h"

global uchar* __cruller_printf_buffer(void) __attribute__((const));

// Room for a record of `size` bytes, or null.
__attribute__((weak)) global uint* __cruller_printf_reserve(uint size) {
  global uint* header = (global uint*)__cruller_printf_buffer();
  const uint capacity = header[1];
  if (*(volatile global uint*)header > capacity) return 0;  // Or endless output would wrap the count.
  const uint at = atomic_add(header, size);
  return at + size <= capacity ? header + 2 + at / 4 : 0;
}
