// OpenCL C 3.0, 6.15.12: the atomic functions that follow C11. Every scope is the widest, and every order but the
// relaxed one is the strongest.
#include "library.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define ORDERED(builtin, ...) \
  (order == memory_order_relaxed ? builtin(__VA_ARGS__, __ATOMIC_RELAXED) : builtin(__VA_ARGS__, __ATOMIC_SEQ_CST))
#define LIST(...) __VA_ARGS__

// A function with an order and a scope, and its two shorter forms.
#define FORMS(R, name, parameters, arguments, value)                                                            \
  R BUILT_IN name##_explicit(LIST parameters, memory_order order, memory_scope scope) { return value; }         \
  R BUILT_IN name##_explicit(LIST parameters, memory_order order) {                                             \
    return name##_explicit(LIST arguments, order, memory_scope_device);                                         \
  }                                                                                                             \
  R BUILT_IN name(LIST parameters) { return name##_explicit(LIST arguments, memory_order_seq_cst, memory_scope_device); }

#define FETCH(space, T, operation, Operand) \
  FORMS(T, atomic_fetch_##operation, (volatile space atomic_##T* p, Operand x), (p, x), ORDERED(__atomic_fetch_##operation, (space T*)p, (T)x))

#define COMPARE_EXCHANGE(expected_space, name, space, T, U)                                                     \
  bool BUILT_IN name##_explicit(volatile space atomic_##T* p, expected_space T* expected, T desired, memory_order order, \
                                memory_order on_failure, memory_scope scope) {                                  \
    U found = as_##U(*expected);                                                                                \
    const bool done = order == memory_order_relaxed                                                             \
        ? __atomic_compare_exchange_n((space U*)p, &found, as_##U(desired), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)  \
        : __atomic_compare_exchange_n((space U*)p, &found, as_##U(desired), false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    if (!done) *expected = as_##T(found);                                                                       \
    return done;                                                                                                \
  }                                                                                                             \
  bool BUILT_IN name##_explicit(volatile space atomic_##T* p, expected_space T* expected, T desired, memory_order order, \
                                memory_order on_failure) {                                                      \
    return name##_explicit(p, expected, desired, order, on_failure, memory_scope_device);                       \
  }                                                                                                             \
  bool BUILT_IN name(volatile space atomic_##T* p, expected_space T* expected, T desired) {                     \
    return name##_explicit(p, expected, desired, memory_order_seq_cst, memory_order_seq_cst, memory_scope_device); \
  }
#define COMPARE_EXCHANGES(expected_space, ...)                                \
  COMPARE_EXCHANGE(expected_space, atomic_compare_exchange_strong, __VA_ARGS__) \
  COMPARE_EXCHANGE(expected_space, atomic_compare_exchange_weak, __VA_ARGS__)
#define EXPECTING_global(...) COMPARE_EXCHANGES(private, __VA_ARGS__) COMPARE_EXCHANGES(global, __VA_ARGS__) COMPARE_EXCHANGES(local, __VA_ARGS__)
#define EXPECTING_local EXPECTING_global
#define EXPECTING_generic(...) COMPARE_EXCHANGES(generic, __VA_ARGS__)

#define ANY_TYPE(space, T, U)                                                                                   \
  void BUILT_IN atomic_init(volatile space atomic_##T* p, T x) { *(space T*)p = x; }                            \
  FORMS(T, atomic_load, (volatile space atomic_##T* p), (p), as_##T(ORDERED(__atomic_load_n, (space U*)p)))     \
  FORMS(void, atomic_store, (volatile space atomic_##T* p, T x), (p, x), ORDERED(__atomic_store_n, (space U*)p, as_##U(x))) \
  FORMS(T, atomic_exchange, (volatile space atomic_##T* p, T x), (p, x), as_##T(ORDERED(__atomic_exchange_n, (space U*)p, as_##U(x)))) \
  EXPECTING_##space(space, T, U)
#define INTEGER(space, T)                                                                                       \
  ANY_TYPE(space, T, T) FETCH(space, T, add, T) FETCH(space, T, sub, T) FETCH(space, T, or, T)                  \
  FETCH(space, T, xor, T) FETCH(space, T, and, T) FETCH(space, T, min, T) FETCH(space, T, max, T)

// cl_ext_float_atomics. The bits are compared, so that a NaN cannot keep the loop going.
#define FLOAT_FETCH(space, T, U, operation, result)                                                             \
  HELPER T fetch_##operation(space T* p, T x, memory_order order) {                                             \
    U bits = *(volatile space U*)p;                                                                             \
    for (;;) {                                                                                                  \
      const T old = as_##T(bits);                                                                               \
      if (order == memory_order_relaxed                                                                         \
              ? __atomic_compare_exchange_n((space U*)p, &bits, as_##U(result), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED) \
              : __atomic_compare_exchange_n((space U*)p, &bits, as_##U(result), false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) \
        return old;                                                                                             \
    }                                                                                                           \
  }                                                                                                             \
  FORMS(T, atomic_fetch_##operation, (volatile space atomic_##T* p, T x), (p, x), fetch_##operation((space T*)p, x, order))
#define FLOAT(...)                                                                                              \
  ANY_TYPE(__VA_ARGS__) FLOAT_FETCH(__VA_ARGS__, add, old + x) FLOAT_FETCH(__VA_ARGS__, sub, old - x)           \
  FLOAT_FETCH(__VA_ARGS__, min, fmin(old, x)) FLOAT_FETCH(__VA_ARGS__, max, fmax(old, x))

#define ATOMICS_IN(space)                                                                                       \
  INTEGER(space, int) INTEGER(space, uint) INTEGER(space, long) INTEGER(space, ulong)                           \
  FLOAT(space, float, uint) FLOAT(space, double, ulong)                                                         \
  FETCH(space, ulong, add, ptrdiff_t) FETCH(space, ulong, sub, ptrdiff_t)                                       \
  FORMS(bool, atomic_flag_test_and_set, (volatile space atomic_flag* p), (p), ORDERED(__atomic_exchange_n, (space int*)p, 1)) \
  FORMS(void, atomic_flag_clear, (volatile space atomic_flag* p), (p), ORDERED(__atomic_store_n, (space int*)p, 0))
ATOMICS_IN(global)
ATOMICS_IN(local)
ATOMICS_IN(generic)

void BUILT_IN atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed) mem_fence(flags);
  if (order == memory_order_seq_cst) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
