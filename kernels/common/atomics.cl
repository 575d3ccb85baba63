// OpenCL C 3.0, 6.15.12.8: the atomic functions of OpenCL C 1.x, which order nothing but themselves.
#include "library.h"

#define FETCH(space, T, name, builtin) \
  T BUILT_IN name(volatile space T* p, T x) { return builtin((space T*)p, x, __ATOMIC_RELAXED); }
#define ATOMICS(space, T, prefix)                                                                     \
  FETCH(space, T, prefix##add, __atomic_fetch_add) FETCH(space, T, prefix##sub, __atomic_fetch_sub)   \
  FETCH(space, T, prefix##min, __atomic_fetch_min) FETCH(space, T, prefix##max, __atomic_fetch_max)   \
  FETCH(space, T, prefix##and, __atomic_fetch_and) FETCH(space, T, prefix##or, __atomic_fetch_or)     \
  FETCH(space, T, prefix##xor, __atomic_fetch_xor) FETCH(space, T, prefix##xchg, __atomic_exchange_n) \
  T BUILT_IN prefix##inc(volatile space T* p) { return prefix##add(p, (T)1); }                        \
  T BUILT_IN prefix##dec(volatile space T* p) { return prefix##sub(p, (T)1); }                        \
  T BUILT_IN prefix##cmpxchg(volatile space T* p, T expected, T x) {                                  \
    __atomic_compare_exchange_n((space T*)p, &expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected;                                                                                  \
  }
#define ATOMICS_IN(space)                                                                             \
  ATOMICS(space, int, atomic_) ATOMICS(space, uint, atomic_) ATOMICS(space, int, atom_) ATOMICS(space, uint, atom_) \
  ATOMICS(space, long, atom_) ATOMICS(space, ulong, atom_)                                            \
  float BUILT_IN atomic_xchg(volatile space float* p, float x) {                                      \
    return as_float(atomic_xchg((volatile space int*)p, as_int(x)));                                  \
  }
ATOMICS_IN(global)
ATOMICS_IN(local)
