// cl_intel_subgroups, cl_intel_subgroups_short and cl_intel_media_block_io: blocks that a sub-group moves together.
// Element i of a lane's vector is number i * width + lane of the block.
#include "common/sub_groups.h"

#define PLACE (i * (int)__cruller_sub_group_width() + (int)get_sub_group_local_id())
#define EACH_OF(N, T) _Pragma("unroll") for (int i = 0; i < (int)(sizeof(T##N) / sizeof(T)); ++i)
// A scalar or a vector, as an array.
#define ELEMENTS(N, T) union { T##N whole; T at[sizeof(T##N) / sizeof(T)]; }

#define READ(N, T, name, value, ...)    \
  T##N BUILT_IN name(__VA_ARGS__) {     \
    ELEMENTS(N, T) data;                \
    EACH_OF(N, T) data.at[i] = value;   \
    return data.whole;                  \
  }
#define UNPACKED(N, T, statement) { const ELEMENTS(N, T) data = {whole}; EACH_OF(N, T) statement; }

#define IN_IMAGE(T) (at + (int2)((int)get_sub_group_local_id() * (int)sizeof(T), i)), sizeof(T)
#define IMAGE_READ(access, N, T, suffix) \
  READ(N, T, intel_sub_group_block_read##suffix##N, __cruller_read_raw(image, IN_IMAGE(T)), access image2d_t image, int2 at)
#define IMAGE_WRITE(access, N, T, suffix)                                                               \
  void BUILT_IN intel_sub_group_block_write##suffix##N(access image2d_t image, int2 at, T##N whole)     \
  UNPACKED(N, T, __cruller_write_raw(image, IN_IMAGE(T), data.at[i]))
#define BLOCKS(N, T, suffix)                                                                            \
  READ(N, T, intel_sub_group_block_read##suffix##N, p[PLACE], const global T* p)                        \
  void BUILT_IN intel_sub_group_block_write##suffix##N(global T* p, T##N whole) UNPACKED(N, T, p[PLACE] = data.at[i]) \
  IMAGE_READ(read_only, N, T, suffix) IMAGE_READ(read_write, N, T, suffix)                              \
  IMAGE_WRITE(write_only, N, T, suffix) IMAGE_WRITE(read_write, N, T, suffix)
#define BLOCK_WIDTHS(M, ...) M(, __VA_ARGS__) M(2, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__)
BLOCK_WIDTHS(BLOCKS, uint, )
BLOCK_WIDTHS(BLOCKS, uint, _ui)
BLOCK_WIDTHS(BLOCKS, ushort, _us)

#define IN_REGION(T) (at + (int2)(PLACE % width * (int)sizeof(T), PLACE / width)), sizeof(T)
#define MEDIA_READ(access, N, T, suffix)                                                                \
  READ(N, T, intel_sub_group_media_block_read##suffix##N, __cruller_read_raw(image, IN_REGION(T)), int2 at, int width, int height, access image2d_t image)
#define MEDIA_WRITE(access, N, T, suffix)                                                               \
  void BUILT_IN intel_sub_group_media_block_write##suffix##N(int2 at, int width, int height, T##N whole, access image2d_t image) \
  UNPACKED(N, T, if (PLACE < width * height) __cruller_write_raw(image, IN_REGION(T), data.at[i]))
#define MEDIA_BLOCKS(...)                                                                               \
  MEDIA_READ(read_only, __VA_ARGS__) MEDIA_READ(read_write, __VA_ARGS__) MEDIA_WRITE(write_only, __VA_ARGS__) MEDIA_WRITE(read_write, __VA_ARGS__)
BLOCK_WIDTHS(MEDIA_BLOCKS, uchar, _uc) MEDIA_BLOCKS(16, uchar, _uc)
BLOCK_WIDTHS(MEDIA_BLOCKS, ushort, _us) MEDIA_BLOCKS(16, ushort, _us)
BLOCK_WIDTHS(MEDIA_BLOCKS, uint, _ui)
