// What the headers of a libstdc++ that was configured for glibc expect of the C library.
#pragma once

#define __GLIBC_PREREQ(major, minor) 1
#include <bits/c++config.h>
#include <locale.h>
#undef _GLIBCXX_USE_PTHREAD_COND_CLOCKWAIT
#undef _GLIBCXX_USE_PTHREAD_MUTEX_CLOCKLOCK
#undef _GLIBCXX_USE_PTHREAD_RWLOCK_CLOCKLOCK

using __locale_t = locale_t;

// The bits of the table that both libraries give through __ctype_b_loc.
enum {
  _ISblank = 1 << 0,
  _IScntrl = 1 << 1,
  _ISpunct = 1 << 2,
  _ISupper = 1 << 8,
  _ISlower = 1 << 9,
  _ISalpha = 1 << 10,
  _ISdigit = 1 << 11,
  _ISxdigit = 1 << 12,
  _ISspace = 1 << 13,
  _ISprint = 1 << 14,
};
