// An image's storage as bytes, for the blocks of common/sub_group_blocks.cl.
#include "common/sub_groups.h"
#include "images/image.h"

SLOW_PATH uint read_past_edge(const global uchar* row, int x, int size, int row_size, int pixel_size) {
  uint value = 0;
  for (int i = 0; i < size; ++i) {
    const int part = (x + i) & (pixel_size - 1);
    value |= row[__builtin_elementwise_min(__builtin_elementwise_max(x + i - part, 0), row_size - pixel_size) + part] << 8 * i;
  }
  return value;
}

typedef uint LooseWord __attribute__((aligned(1)));
typedef ushort LooseHalfWord __attribute__((aligned(1)));

#define READ(access)                                                                                   \
  __attribute__((weak)) RAW_READ(access) {                                                             \
    const View view = __cruller_image_view(image);                                                     \
    const global uchar* row = view->data + clamp(at.y, 0, view->height - 1) * (int)view->row_pitch;    \
    const int row_size = view->width * view->pixel_size;                                               \
    if (RARELY(at.x < 0 | at.x > row_size - size)) return read_past_edge(row, at.x, size, row_size, view->pixel_size); \
    return size == 4 ? *(const global LooseWord*)(row + at.x) : size == 2 ? *(const global LooseHalfWord*)(row + at.x) : row[at.x]; \
  }
#define WRITE(access)                                                                                  \
  __attribute__((weak)) RAW_WRITE(access) {                                                            \
    const View view = __cruller_image_view(image);                                                     \
    if ((uint)at.y >= view->height | at.x < 0 | at.x > view->width * view->pixel_size - size) return;  \
    global uchar* place = view->data + at.y * (int)view->row_pitch + at.x;                             \
    if (size == 4) *(global LooseWord*)place = value;                                                  \
    if (size == 2) *(global LooseHalfWord*)place = value;                                              \
    if (size == 1) *place = value;                                                                     \
  }
READ(read_only) READ(read_write) WRITE(write_only) WRITE(read_write)

// For built_in/motion.cl, which copies whole rows.
__attribute__((weak)) const global uchar* PRIMITIVE __cruller_image_row(read_only image2d_t image, int y) {
  const View view = __cruller_image_view(image);
  return view->data + y * (int)view->row_pitch;
}
