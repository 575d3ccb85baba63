// block_motion_estimate_intel. docs/beignet.md states the search. One group takes one macroblock, and the global
// offset is the corner of the region of interest.

#ifdef ON_CPU  // One work-item, whose vectors of bytes are the processor's own.
#define GROUP 1
#define LEAST(x) (x)
global const uchar* __cruller_image_row(read_only image2d_t image, int y) __attribute__((overloadable));
#else
#define GROUP 64
#define LEAST(x) work_group_reduce_min(x)
#endif

#define INLINE static inline __attribute__((always_inline))

// cl_motion_estimation_desc_intel.
typedef struct {
  uint block_type, subpixel_mode, sad_adjust_mode, search_path_type;
} accelerator_intel_t;

// The window of the reference has a pixel more on each side than the search covers, for interpolation.
enum { MACROBLOCK = 16, WINDOW_PITCH = 64, WINDOW_ROWS = MACROBLOCK + 2 * 12 + 2, INDEX_BITS = 10 };

// Copies rows of `width` pixels, repeating the image's edges.
INLINE void fetch(read_only image2d_t image, int2 corner, int width, int rows, local uchar* to, int pitch) {
#ifdef ON_CPU
  const int2 size = get_image_dim(image);
  const bool inside = corner.x >= 0 && corner.x + pitch <= size.x;
  for (int y = 0; y < rows; ++y, to += pitch) {
    global const uchar* row = __cruller_image_row(image, clamp(corner.y + y, 0, size.y - 1));
    if (inside) {
      for (int i = 0; i < pitch / 16; ++i) vstore16(vload16(i, row + corner.x), i, to);
    } else {
      for (int x = 0; x < width; ++x) to[x] = row[clamp(corner.x + x, 0, size.x - 1)];
    }
  }
#else
  const sampler_t edges = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  for (int i = get_local_id(0); i < rows * pitch; i += GROUP) {
    to[i] = read_imagef(image, edges, corner + (int2)(i % pitch, i / pitch)).x * 255 + 0.5f;
  }
#endif
}

typedef struct {
  local const uchar* source;
  local const uchar* reference;  // At the first candidate.
  int size;
  bool haar;
} Block;

#ifdef ON_CPU
// Blocks are compared in pieces of 16 pixels, `width` of them in each row.
INLINE uchar16 piece(local const uchar* at, int pitch, int width) {
  if (width == 16) return vload16(0, at);
  if (width == 8) return (uchar16)(vload8(0, at), vload8(0, at + pitch));
  return (uchar16)(vload4(0, at), vload4(0, at + pitch), vload4(0, at + 2 * pitch), vload4(0, at + 3 * pitch));
}

INLINE uchar16 interpolated_piece(local const uchar* at, int width, int2 quarters) {
#define CORNER(offset, weight) convert_ushort16(piece(at + (offset), WINDOW_PITCH, width)) * (ushort)(weight)
  const int2 rest = 4 - quarters;
  const ushort16 sum = CORNER(0, rest.x * rest.y) + CORNER(1, quarters.x * rest.y) +
                       CORNER(WINDOW_PITCH, rest.x * quarters.y) + CORNER(WINDOW_PITCH + 1, quarters.x * quarters.y);
  return convert_uchar16((sum + (ushort)8) >> (ushort)4);
}

// Two levels of the Haar transform along each row of four. The result comes out transposed.
INLINE short16 haar_rows(short16 d) {
  const short4 left = d.s048c + d.s159d, right = d.s26ae + d.s37bf;
  return (short16)(left + right, left - right, d.s048c - d.s159d, d.s26ae - d.s37bf);
}

// Of the pieces from `first` to `end`.
INLINE uint distortion(Block block, int2 quarters, bool between_pixels, int first, int end) {
  const int width = block.haar ? 4 : block.size;
  local const uchar* reference = block.reference + (quarters.y >> 2) * WINDOW_PITCH + (quarters.x >> 2);
  uint16 sums = 0;
  for (int i = first; i < end; ++i) {
    const int x = i % (block.size / width) * width, y = i / (block.size / width) * (16 / width);
    local const uchar* at = reference + y * WINDOW_PITCH + x;
    const uchar16 ours = piece(block.source + y * MACROBLOCK + x, MACROBLOCK, width);
    const uchar16 theirs = between_pixels ? interpolated_piece(at, width, quarters & 3) : piece(at, WINDOW_PITCH, width);
    if (block.haar) {
      sums += convert_uint16(abs(haar_rows(haar_rows(convert_short16(ours) - convert_short16(theirs)))));
    } else {
      sums += as_uint16(__builtin_elementwise_abs(convert_int16(ours) - convert_int16(theirs)));
    }
  }
  return __builtin_reduce_add(sums);
}
#else
INLINE int4 row_of_four(local const uchar* at) { return convert_int4(vload4(0, at)); }
INLINE int4 haar_row(int4 d) { return (int4)(d.x + d.y + d.z + d.w, d.x + d.y - d.z - d.w, d.x - d.y, d.z - d.w); }

// The same with a candidate in each lane. Every piece is four by four, and the loop stays rolled to spare registers.
INLINE uint distortion(Block block, int2 quarters, bool between_pixels, int first, int end) {
  const int2 part = quarters & 3, rest = 4 - part;
  uint4 sums = 0;
#pragma nounroll
  for (int i = first; i < end; ++i) {
    const int x = 4 * i & block.size - 1, y = 4 * (4 * i >> 31 - clz(block.size));
    int4 d[4];
#pragma unroll
    for (int row = 0; row < 4; ++row) {
      local const uchar* at = block.reference + ((quarters.y >> 2) + y + row) * WINDOW_PITCH + (quarters.x >> 2) + x;
      int4 theirs = row_of_four(at);
      if (between_pixels) {
        const int4 below = rest.x * row_of_four(at + WINDOW_PITCH) + part.x * row_of_four(at + WINDOW_PITCH + 1);
        theirs = rest.y * (rest.x * theirs + part.x * row_of_four(at + 1)) + part.y * below + 8 >> 4;
      }
      d[row] = row_of_four(block.source + (y + row) * MACROBLOCK + x) - theirs;
    }
    if (block.haar) {
      sums += abs(haar_row(d[0] + d[1] + d[2] + d[3])) + abs(haar_row(d[0] + d[1] - d[2] - d[3])) +
              abs(haar_row(d[0] - d[1])) + abs(haar_row(d[2] - d[3]));
    } else {
      sums += abs(d[0]) + abs(d[1]) + abs(d[2]) + abs(d[3]);
    }
  }
  return sums.x + sums.y + sums.z + sums.w;
}
#endif

// A key orders candidates by distortion and then by place, so the least is the first of the best, whoever finds it.
INLINE uint whole_pixel_key(Block block, int index, int x_bits, uint best) {
  block.reference += (index >> x_bits) * WINDOW_PITCH + (index & (1 << x_bits) - 1);
  const int pieces = block.size * block.size / 16;
  if (GROUP > 1) return min(best, index + (distortion(block, 0, false, 0, pieces) << INDEX_BITS));
  // Half of a block often rules a candidate out.
  const uint key = index + (distortion(block, 0, false, 0, pieces / 2) << INDEX_BITS);
  if (pieces > 4 && key > best) return best;
  return min(best, key + (distortion(block, 0, false, pieces / 2, pieces) << INDEX_BITS));
}

#ifdef ON_CPU
// The widest search of a whole macroblock, by successive elimination. The sums of two blocks' quarters differ by no
// more than their pixels do, and are cheap for all candidates at once, so that few need comparing pixel by pixel.
INLINE uint eliminating_search(Block block, uint best) {
  enum { COLUMNS = 32, ROWS = 24, SUM_ROWS = ROWS + 8 };
  ushort columns[SUM_ROWS][48], boxes[SUM_ROWS][48], bounds[ROWS * COLUMNS];
  for (int i = 0; i < 3; ++i) {
    ushort16 sum = 0;
    for (int y = 0; y < SUM_ROWS + 7; ++y) {
      sum += convert_ushort16(vload16(i, block.reference + y * WINDOW_PITCH));
      if (y < 7) continue;
      vstore16(sum, i, columns[y - 7]);
      sum -= convert_ushort16(vload16(i, block.reference + (y - 7) * WINDOW_PITCH));
    }
  }
  for (int y = 0; y < SUM_ROWS; ++y) {
#pragma unroll
    for (int x = 0; x <= 24; x += 12) {
      ushort16 sum = 0;
#pragma unroll
      for (int k = 0; k < 8; ++k) sum += vload16(0, columns[y] + x + k);
      vstore16(sum, 0, boxes[y] + x);
    }
  }
  ushort ours[4];
  for (int i = 0; i < 4; ++i) {
    ushort8 sum = 0;
    for (int y = 0; y < 8; ++y) sum += convert_ushort8(vload8(i % 2, block.source + (i / 2 * 8 + y) * MACROBLOCK));
    ours[i] = __builtin_reduce_add(sum);
  }

  ushort least[ROWS * 2];  // Of each 16 bounds.
  uint likeliest = UINT_MAX;
  for (int run = 0; run < ROWS * 2; ++run) {
    ushort16 bound = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const short16 theirs = as_short16(vload16(run % 2, boxes[run / 2 + i / 2 * 8] + i % 2 * 8));
      bound += as_ushort16(__builtin_elementwise_abs(theirs - (short)ours[i]));
    }
    vstore16(bound, run, bounds);
    least[run] = __builtin_reduce_min(bound);
    likeliest = min(likeliest, (uint)least[run] << 8 | run);
  }
  // Starting with the likeliest run makes the bar low from the first.
  for (int turn = 0, run = likeliest & 255; turn < ROWS * 2; ++turn, run = run + 1 < ROWS * 2 ? run + 1 : 0) {
    if (least[run] > best >> INDEX_BITS) continue;
    for (int index = 16 * run; index < 16 * run + 16; ++index) {
      if ((bounds[index] << INDEX_BITS | index) < best) best = whole_pixel_key(block, index, 5, best);
    }
  }
  return best;
}
#endif

INLINE uint whole_pixel_search(Block block, int2 radius, int x_bits) {
  uint best = UINT_MAX;
#ifdef ON_CPU
  best = whole_pixel_key(block, (radius.y << x_bits) + radius.x, x_bits, best);
  if (block.size == MACROBLOCK && !block.haar && radius.x == 16) return eliminating_search(block, best);
#endif
  for (int index = get_local_id(0); index < 2 * radius.y << x_bits; index += GROUP) {
    best = whole_pixel_key(block, index, x_bits, best);
  }
  return LEAST(best);
}

// Returns the best place, in quarters of a pixel from the first candidate, and its distortion.
INLINE int3 search(Block block, int2 radius, int refinements) {
  const int x_bits = 32 - clz(radius.x);
  uint best = whole_pixel_search(block, radius, x_bits);
  const int index = best & (1 << INDEX_BITS) - 1;
  int2 place = 4 * (int2)(index & (1 << x_bits) - 1, index >> x_bits);

  for (int step = 2; refinements > 0; --refinements, step = 1) {
    best = best >> INDEX_BITS << INDEX_BITS;  // The centre is index 0, and so wins a tie.
    for (int i = get_local_id(0); i < 9; i += GROUP) {
      const int2 neighbour = place + step * (int2)(i % 3 - 1, i / 3 - 1);
      best = min(best, distortion(block, neighbour, true, 0, block.size * block.size / 16) << INDEX_BITS | i + 1);
    }
    best = LEAST(best);
    const int winner = (best & (1 << INDEX_BITS) - 1) - 1;
    if (winner >= 0) place += step * (int2)(winner % 3 - 1, winner / 3 - 1);
  }
  return (int3)(place, best >> INDEX_BITS);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void block_motion_estimate_intel(
    accelerator_intel_t accelerator, read_only image2d_t src_image, read_only image2d_t ref_image,
    global short2* prediction_motion_vector_buffer, global short2* motion_vector_buffer, global ushort* residuals) {
  local uchar source[MACROBLOCK * MACROBLOCK] __attribute__((aligned(64)));
  local uchar window[WINDOW_ROWS * WINDOW_PITCH] __attribute__((aligned(64)));
  const int2 macroblock = (int2)(get_group_id(0), get_group_id(1));
  const int across = get_num_groups(0);
  const int2 corner = (int2)(get_global_offset(0), get_global_offset(1)) + MACROBLOCK * macroblock;
  const int2 radius = accelerator.search_path_type <= 1 ? (int2)(2 << accelerator.search_path_type) : (int2)(16, 12);
  int2 first = -radius;
  if (prediction_motion_vector_buffer) {
    first += convert_int2(prediction_motion_vector_buffer[macroblock.y * across + macroblock.x]) >> 2;
  }
  fetch(src_image, corner, MACROBLOCK, MACROBLOCK, source, MACROBLOCK);
  fetch(ref_image, corner + first - 1, MACROBLOCK + 2 * radius.x + 2, MACROBLOCK + 2 * radius.y + 2, window, WINDOW_PITCH);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const int bits = accelerator.block_type, size = MACROBLOCK >> bits;
  for (int i = 0; i < 1 << 2 * bits; ++i) {
    const int2 part = (int2)(i & (1 << bits) - 1, i >> bits);
    local const uchar* ours = source + size * (part.y * MACROBLOCK + part.x);
    local const uchar* theirs = window + (size * part.y + 1) * WINDOW_PITCH + size * part.x + 1;
#define SEARCH(size, haar) search((Block){ours, theirs, size, haar}, radius, accelerator.subpixel_mode)
#ifdef ON_CPU  // Each call has constants of its own, so that its loops unroll.
#define SEARCH_SIZES(haar) (size == 16 ? SEARCH(16, haar) : size == 8 ? SEARCH(8, haar) : SEARCH(4, haar))
    const int3 found = accelerator.sad_adjust_mode ? SEARCH_SIZES(true) : SEARCH_SIZES(false);
#else
    const int3 found = SEARCH(size, accelerator.sad_adjust_mode);
#endif
    if (get_local_id(0) > 0) continue;
    const int2 at = (macroblock << bits) + part;
    const int index = at.y * (across << bits) + at.x;
    motion_vector_buffer[index] = convert_short2_sat(4 * first + found.xy);
    if (residuals) residuals[index] = min(found.z, USHRT_MAX);
  }
}
