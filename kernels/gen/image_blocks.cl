// cl_intel_subgroups, cl_intel_subgroups_short and cl_intel_media_block_io: blocks of images, as media block messages.
#include "gen/gen.h"

ulong PRIMITIVE __cruller_handle(read_only image2d_t image) __attribute__((const));
ulong PRIMITIVE __cruller_handle(write_only image2d_t image) __attribute__((const));
ulong PRIMITIVE __cruller_handle(read_write image2d_t image) __attribute__((const));

#define COUNT(N, T) (sizeof(T##N) / sizeof(T))
#define BLOCK(N, T, width, height) IMAGE, sizeof(T), COUNT(N, T), at.x, at.y, width, height
#define EACH_OF(N, T) _Pragma("unroll") for (uint i = 0; i < COUNT(N, T); ++i)
// A scalar or a vector, as an array.
#define ELEMENTS(N, T) union { T##N whole; T at[COUNT(N, T)]; }

#define READ(N, T, width, height)                                        \
  {                                                                      \
    const uint16 data = __cruller_gen_read_block(BLOCK(N, T, width, height)); \
    ELEMENTS(N, T) result;                                               \
    EACH_OF(N, T) result.at[i] = data[i];                                \
    return result.whole;                                                 \
  }
#define WRITE(N, T, width, height)                                       \
  {                                                                      \
    const ELEMENTS(N, T) given = {whole};                                \
    uint16 data = 0;                                                     \
    EACH_OF(N, T) data[i] = given.at[i];                                 \
    __cruller_gen_write_block(BLOCK(N, T, width, height), data);         \
  }

#define ROWS(N, T, suffix, readable, writable)                                                            \
  T##N BUILT_IN intel_sub_group_block_read##suffix##N(readable image2d_t image, int2 at)                  \
  READ(N, T, LANES, COUNT(N, T))                                                          \
  void BUILT_IN intel_sub_group_block_write##suffix##N(writable image2d_t image, int2 at, T##N whole)     \
  WRITE(N, T, LANES, COUNT(N, T))
#define REGION(N, T, suffix, readable, writable)                                                          \
  T##N BUILT_IN intel_sub_group_media_block_read##suffix##N(int2 at, int width, int height, readable image2d_t image) \
  READ(N, T, width, height)                                                                               \
  void BUILT_IN intel_sub_group_media_block_write##suffix##N(int2 at, int width, int height, T##N whole, writable image2d_t image) \
  WRITE(N, T, width, height)
#define ACCESSES(M, ...) M(__VA_ARGS__, read_only, write_only) M(__VA_ARGS__, read_write, read_write)
#define WIDTHS(M, ...) ACCESSES(M, , __VA_ARGS__) ACCESSES(M, 2, __VA_ARGS__) ACCESSES(M, 4, __VA_ARGS__) ACCESSES(M, 8, __VA_ARGS__)
WIDTHS(ROWS, uint, ) WIDTHS(ROWS, uint, _ui) WIDTHS(ROWS, ushort, _us)
WIDTHS(REGION, uchar, _uc) WIDTHS(REGION, ushort, _us) WIDTHS(REGION, uint, _ui)
ACCESSES(REGION, 16, uchar, _uc) ACCESSES(REGION, 16, ushort, _us)
