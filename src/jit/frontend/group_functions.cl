// Declarations that Clang's table of built-in functions lacks. One declaration of a name hides all that the table
// has of it, so each name here comes with every overload.
#define __CRULLER_GROUP __attribute__((overloadable, convergent))
#define __CRULLER_SCANS(prefix, T, op)              \
  T __CRULLER_GROUP prefix##reduce##op(T);          \
  T __CRULLER_GROUP prefix##scan_inclusive##op(T);  \
  T __CRULLER_GROUP prefix##scan_exclusive##op(T);

// The table has these for OpenCL C 2.0 and later. Programs for Beignet used them with no -cl-std.
#if __OPENCL_C_VERSION__ < 200
#define __CRULLER_COLLECTIVES(T)                                        \
  __CRULLER_SCANS(work_group_, T, _add) __CRULLER_SCANS(work_group_, T, _min) __CRULLER_SCANS(work_group_, T, _max) \
  T __CRULLER_GROUP work_group_broadcast(T, size_t);                    \
  T __CRULLER_GROUP work_group_broadcast(T, size_t, size_t);            \
  T __CRULLER_GROUP work_group_broadcast(T, size_t, size_t, size_t);
__CRULLER_COLLECTIVES(int)
__CRULLER_COLLECTIVES(uint)
__CRULLER_COLLECTIVES(long)
__CRULLER_COLLECTIVES(ulong)
__CRULLER_COLLECTIVES(float)
#ifdef cl_khr_fp64
__CRULLER_COLLECTIVES(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__CRULLER_COLLECTIVES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
int __CRULLER_GROUP work_group_all(int);
int __CRULLER_GROUP work_group_any(int);
void __CRULLER_GROUP work_group_barrier(cl_mem_fence_flags);
#endif
