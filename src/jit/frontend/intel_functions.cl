// cl_intel_subgroups, cl_intel_subgroups_short and cl_intel_media_block_io, which Clang's table lacks.
#ifdef cl_intel_subgroups
#define __CRULLER_SHUFFLES(T)                             \
  T __CRULLER_GROUP intel_sub_group_shuffle(T, uint);         \
  T __CRULLER_GROUP intel_sub_group_shuffle_xor(T, uint);     \
  T __CRULLER_GROUP intel_sub_group_shuffle_down(T, T, uint); \
  T __CRULLER_GROUP intel_sub_group_shuffle_up(T, T, uint);
#define __CRULLER_WIDTHS(M, T) M(T) M(T##2) M(T##3) M(T##4) M(T##8) M(T##16)
__CRULLER_WIDTHS(__CRULLER_SHUFFLES, int)
__CRULLER_WIDTHS(__CRULLER_SHUFFLES, uint)
__CRULLER_WIDTHS(__CRULLER_SHUFFLES, float)
__CRULLER_WIDTHS(__CRULLER_SHUFFLES, short)
__CRULLER_WIDTHS(__CRULLER_SHUFFLES, ushort)
__CRULLER_SHUFFLES(long)
__CRULLER_SHUFFLES(ulong)
#ifdef cl_khr_fp64
__CRULLER_SHUFFLES(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__CRULLER_SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif

#define __CRULLER_BROADCAST(T) T __CRULLER_GROUP intel_sub_group_broadcast(T, uint);
#define __CRULLER_SHORTS(T)                       \
  __CRULLER_WIDTHS(__CRULLER_BROADCAST, T)        \
  __CRULLER_SCANS(intel_sub_group_, T, _add) __CRULLER_SCANS(intel_sub_group_, T, _min) __CRULLER_SCANS(intel_sub_group_, T, _max)
__CRULLER_SHORTS(short)
__CRULLER_SHORTS(ushort)

#ifdef __opencl_c_read_write_images
#define __CRULLER_ACCESSES(M, access, T, name) M(access, T, name) M(__read_write, T, name)
#else
#define __CRULLER_ACCESSES(M, access, T, name) M(access, T, name)
#endif
#define __CRULLER_IMAGE_READ(access, T, name) T __CRULLER_GROUP name(access image2d_t, int2);
#define __CRULLER_IMAGE_WRITE(access, T, name) void __CRULLER_GROUP name(access image2d_t, int2, T);
#define __CRULLER_BLOCK(T, N, suffix)                                                                   \
  T##N __CRULLER_GROUP intel_sub_group_block_read##suffix##N(const __global T*);                        \
  void __CRULLER_GROUP intel_sub_group_block_write##suffix##N(__global T*, T##N);                       \
  __CRULLER_ACCESSES(__CRULLER_IMAGE_READ, __read_only, T##N, intel_sub_group_block_read##suffix##N)    \
  __CRULLER_ACCESSES(__CRULLER_IMAGE_WRITE, __write_only, T##N, intel_sub_group_block_write##suffix##N)
#define __CRULLER_BLOCKS(M, T, suffix) M(T, , suffix) M(T, 2, suffix) M(T, 4, suffix) M(T, 8, suffix)
__CRULLER_BLOCKS(__CRULLER_BLOCK, uint, )
__CRULLER_BLOCKS(__CRULLER_BLOCK, uint, _ui)
__CRULLER_BLOCKS(__CRULLER_BLOCK, ushort, _us)

#define __CRULLER_MEDIA_READ(access, T, name) T __CRULLER_GROUP name(int2, int, int, access image2d_t);
#define __CRULLER_MEDIA_WRITE(access, T, name) void __CRULLER_GROUP name(int2, int, int, T, access image2d_t);
#define __CRULLER_MEDIA(T, N, suffix)                                                                       \
  __CRULLER_ACCESSES(__CRULLER_MEDIA_READ, __read_only, T##N, intel_sub_group_media_block_read##suffix##N)  \
  __CRULLER_ACCESSES(__CRULLER_MEDIA_WRITE, __write_only, T##N, intel_sub_group_media_block_write##suffix##N)
__CRULLER_BLOCKS(__CRULLER_MEDIA, uchar, _uc) __CRULLER_MEDIA(uchar, 16, _uc)
__CRULLER_BLOCKS(__CRULLER_MEDIA, ushort, _us) __CRULLER_MEDIA(ushort, 16, _us)
__CRULLER_BLOCKS(__CRULLER_MEDIA, uint, _ui)
#endif
