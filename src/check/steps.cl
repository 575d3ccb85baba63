// The kernels of the GPU check, from the least risky to the most. A step begins with a line that starts with STEP(,
// ARITHMETIC(, SUB_GROUPS( or TIMED(. Its kernels are NAME_8, NAME_16 and NAME_32, by their lanes.
// WIDTHS is 1 on the CPU, whose one kernel is the measure of them all. Arguments are bound by their names.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A result is a word and, if that is a float which may differ, by how much.
typedef struct {
  global uint2* next;
} Results;
#define INLINE static inline __attribute__((always_inline))
INLINE void put_pair(private Results* results, uint bits, float tolerance) {
  *results->next = (uint2)(bits, as_uint(tolerance));
  results->next += get_global_size(0);
}
#define PUT(word) put_pair(results, word, 0)
#define PUT_LONG(value) PUT(as_uint2(value).x), PUT(as_uint2(value).y)
#define PUT_FLOAT(value) PUT(as_uint((float)(value)))
#define PUT_NEAR(value, tolerance) put_pair(results, as_uint((float)(value)), tolerance)
#define PUT_WITHIN_ULPS(value, ulps) PUT_NEAR(value, fabs(value) * ((ulps) * 0x1p-23f) + 0x1p-100f)
#define PUT_COLOUR(colour, tolerance) \
  for (int k = 0; k < 4; ++k) PUT_NEAR((colour)[k], tolerance)

#define BLOCK(...) __VA_ARGS__
#define KERNEL(name, lanes, group, body, ...)                                                                      \
  __attribute__((intel_reqd_sub_group_size(lanes), reqd_work_group_size(group, 1, 1))) kernel void name##_##lanes( \
      global uint2* out, global const uint* in, uint2 same, ##__VA_ARGS__) {                                       \
    const uint i = get_global_id(0), x = in[i], y = in[i + 1024];                                                  \
    Results all = {out + i};                                                                                       \
    private Results* const results = &all;                                                                         \
    BLOCK body;                                                                                                    \
  }
#if WIDTHS == 1
#define STEP(name, ...) KERNEL(name, 16, __VA_ARGS__)
#elif WIDTHS == 2
#define STEP(name, ...) KERNEL(name, 8, __VA_ARGS__) KERNEL(name, 16, __VA_ARGS__)
#else
#define STEP(name, ...) KERNEL(name, 8, __VA_ARGS__) KERNEL(name, 16, __VA_ARGS__) KERNEL(name, 32, __VA_ARGS__)
#endif
#define TIMED(name, ...) KERNEL(name, 16, 128, __VA_ARGS__)
#define SUB_GROUPS(name, ...) KERNEL(name, 8, 64, __VA_ARGS__) KERNEL(name, 16, 64, __VA_ARGS__)
// Values that all lanes share take other instructions.
#define ARITHMETIC(name, ...)                                          \
  INLINE void do_##name(private Results* results, uint x, uint y) { __VA_ARGS__; } \
  STEP(name, 64, (do_##name(results, x, y); do_##name(results, same.x, same.y)))

INLINE float real(uint x) { return (int)x / 65536 * 0x1p-8f; }
INLINE ulong wide(uint x, uint y) { return as_ulong((uint2)(x, y)); }

STEP(store, 64, (PUT(i)))
STEP(load, 64, (PUT(x); PUT(same.x); PUT(in[same.y & 1023])))
STEP(odd_groups, 37, (PUT(x); PUT(get_local_id(0)); PUT(get_group_id(0)); PUT(get_num_groups(0))))

ARITHMETIC(logic, PUT(x & y); PUT(x | y); PUT(x ^ y); PUT(~x); PUT(x & ~y); PUT(bitselect(x, y, x >> 3)))
ARITHMETIC(sums, PUT(x + y); PUT(x - y); PUT(-x); PUT(abs((int)x)); PUT(add_sat(x, y)); PUT(sub_sat((int)x, (int)y));
           PUT(hadd(x, y)); PUT(rhadd((int)x, (int)y)); PUT(abs_diff(x, y)))
ARITHMETIC(shifts, PUT(x << y); PUT(x >> y); PUT((int)x >> y); PUT(1 << y); PUT(rotate(x, y)); PUT(x >> 5 & 127);
           PUT(clz(x >> y)); PUT(ctz(x << y)); PUT(popcount(x)); PUT(__builtin_bitreverse32(x)))
ARITHMETIC(products, PUT(x * y); PUT(x * 77); PUT(x * 0x9e3779b9); PUT(mul_hi(x, y)); PUT(mul_hi((int)x, (int)y));
           PUT(mad24(x >> 8, y >> 8, x)); PUT((short)x * (short)y); PUT(x / 7); PUT((int)x % 1000))
ARITHMETIC(comparisons, PUT(x < y); PUT((int)x >= (int)y ? x : 5); PUT(x % 4 == y % 4); PUT(min(x, y));
           PUT(max((int)x, (int)y)); PUT(x < y && (int)y > 99 ? y : x); PUT(x > 1u << 31 != y > 1u << 30 ? 3 : x);
           PUT(x & 4 || y > x ? x : y))
#define NARROW(T)                                                                                            \
  {                                                                                                          \
    const T a = x >> 16, b = y;                                                                              \
    PUT(a * b); PUT(add_sat(a, b)); PUT(sub_sat(a, b)); PUT(max(a, b)); PUT(a >> (b & 7)); PUT((T)(a + b)); \
    PUT(convert_##T##_sat((int)x >> y)); PUT_FLOAT(a); PUT(convert_##T##_sat(real(x) * real(y) * 9));       \
  }
ARITHMETIC(bytes, NARROW(char) NARROW(uchar) PUT(as_uint(as_uchar4(x).wzyx + as_uchar4(y))))
ARITHMETIC(words, NARROW(short) NARROW(ushort) PUT(as_uint(as_short2(x).yx - as_short2(y))))
ARITHMETIC(longs, const ulong a = wide(x, y), b = wide(y, x) >> x; PUT_LONG(a + b); PUT_LONG(a - b); PUT_LONG(a * b);
           PUT_LONG(a << y); PUT_LONG((long)a >> y); PUT((long)a < (long)b); PUT_LONG((long)(int)x * (int)y);
           PUT_FLOAT((long)a); PUT_LONG((long)(real(x) * 1e12f)))
ARITHMETIC(floats, const float a = real(x), b = real(y); PUT_FLOAT(a + b); PUT_FLOAT(fabs(a) - b); PUT_FLOAT(a * -b);
           PUT_FLOAT(fmin(a, b)); PUT_FLOAT(fmax(a, 1)); PUT_FLOAT(clamp(a / 64, 0.0f, 1.0f)); PUT_FLOAT(fma(a, b, a));
           PUT_NEAR(mad(a, b, -b), 0.01f); PUT_FLOAT(a < b ? a : 2); PUT(isnan(as_float(x | 0x7f000000)));
           PUT(isordered(as_float(x | 0x7f000000), b)); PUT_FLOAT(copysign(a, b)))
ARITHMETIC(conversions, const float a = real(x); PUT_FLOAT(floor(a) + 0.5f); PUT_FLOAT(ceil(a) + 0.5f);
           PUT_FLOAT(rint(a) + 0.5f); PUT_FLOAT(trunc(a) + 0.5f); PUT_FLOAT(x); PUT_FLOAT((int)y); PUT((int)a);
           PUT((uint)fabs(a)); PUT(convert_int_sat_rte(a * 3e7f)); PUT_FLOAT(convert_float_rtz((int)x)))
ARITHMETIC(halves, const half a = real(x), b = real(y); PUT(as_ushort(a)); PUT_FLOAT(b); PUT(as_ushort((half)(a * b))))
ARITHMETIC(division, const uint d = y >> x | 1; PUT(x / d); PUT(x % d); PUT((int)x / (int)(d | 2) + (int)x % 77))
// A tolerance is the sum of what OpenCL allows the two devices.
ARITHMETIC(mathematics, const float a = real(x) / 16, b = fabs(real(y)) + 0.5f; PUT_WITHIN_ULPS(a / b, 5);
           PUT_WITHIN_ULPS(sqrt(b), 6); PUT_WITHIN_ULPS(rsqrt(b), 4); PUT_WITHIN_ULPS(exp(a), 6);
           PUT_WITHIN_ULPS(log(b), 6); PUT_NEAR(native_sin(a / 4), 0.002f); PUT_NEAR(native_cos(a / 4), 0.002f);
           PUT_NEAR(native_log2(b), 0.002f); PUT_WITHIN_ULPS(native_exp2(a), 8192); PUT_WITHIN_ULPS(native_recip(b), 8192);
           PUT_WITHIN_ULPS(native_powr(b, a), 8192); PUT_WITHIN_ULPS(native_divide(a, b), 8192))
#ifdef cl_khr_fp64
ARITHMETIC(doubles, const double a = (int)x * 0x1p-20, b = y + 0.25; PUT_LONG(a + b); PUT_LONG(a * -b);
           PUT_LONG(fma(a, b, a)); PUT_LONG(fmax(fabs(a), b)); PUT(a * 1e6 < b); PUT_FLOAT(a); PUT((int)a); PUT((uint)b);
           PUT_LONG((double)real(x)); PUT_LONG(a / b))
#endif

STEP(branches, 64, (uint r = 0; if (same.x & 1) r = in[x % 999]; else r = in[y % 77] + 1;
                    if (x & 1) { r += in[r % 512]; if (y & 2) r ^= in[y % 512]; } else { r *= in[x % 256 + 7]; }
                    PUT(r)))
STEP(loops, 64, (uint n = 0, r = x; for (uint k = 0; k < same.x % 8 + 3; ++k) r = r * 5 + in[k];
                 for (; r > 1 && n < 40; ++n) {
                   if (r % 17 == 0) break;
                   if (r & 1) { r = 3 * r + in[r % 64]; continue; }
                   for (uint k = r % 4; k; --k) r += in[r % 32];
                 }
                 PUT(r); PUT(n)))
STEP(wide_loads, 64, (PUT(((global uchar*)in)[x % 999]); PUT(((global short*)in)[y % 999]);
                      PUT(as_uint(vload4(0, (global uchar*)in + x % 999)));
                      PUT(((global uchar*)in)[same.x % 999]);
                      const uint2 a = vload2(x % 99, in); const uint3 b = vload3(y % 99, in);
                      const uint4 c = vload4(x % 77, in); const uint16 d = vload16(same.x % 32, in);
                      PUT(a.x - a.y); PUT(b.x - b.y ^ b.z); PUT(c.x - c.y ^ c.z - c.w);
                      for (int k = 0; k < 16; ++k) PUT(d[k])))
STEP(wide_stores, 64, (global uint* mine = shared + 12 * i; ((global uchar*)mine)[x % 4] = y;
                       ((global ushort*)mine)[2 + x % 2] = y; vstore2((uint2)(x, y), 1, mine);
                       if (y & 1) vstore4((uint4)(y, x, i, 7), 1, mine);
                       if (y & 2) vstore3((uint3)(i, x, y), 3, mine);
                       shared[4000] = same.x), global uint* shared)
constant ushort primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
STEP(constants, 64, (PUT(primes[x % 8]); PUT(primes[same.x % 8])))
global uint cells[256];
global uint* global second_half = cells + 128;
STEP(program_variables, 64, (cells[i] = x; PUT(i < 128 ? 0 : second_half[i - 128])))
STEP(global_atomics, 64, (atomic_add(shared, x); atomic_sub(shared + 1, x); atomic_inc(shared + 2); atomic_dec(shared + 3);
                          atomic_max(shared + 4, x); atomic_max((global int*)shared + 5, x); atomic_xor(shared + 6, x);
                          atomic_min((global int*)shared + 7, x); atomic_or(shared + 8 + x % 64, 1 << y);
                          global uint* mine = shared + 128 + i; PUT(atomic_xchg(mine, x)); PUT(atomic_and(mine, y));
                          PUT(atomic_min(mine, y / 4)); PUT(atomic_cmpxchg(mine, x & y, 5));
                          mem_fence(CLK_GLOBAL_MEM_FENCE); PUT(*(volatile global uint*)mine)), global uint* shared)
STEP(local_memory, 64, (volatile local uint* mine = near + 4 * get_local_id(0); mine[0] = x; mine[1] = y;
                        ((volatile local uchar*)mine)[y % 8] = i; ((volatile local ushort*)mine)[x % 4] = i;
                        PUT(mine[0]); PUT(mine[1]); PUT(((volatile local uchar*)mine)[x % 8]);
                        PUT(((volatile local ushort*)mine)[y % 4])), local uint* near)
STEP(barriers, 128, (uint r = x; const uint me = get_local_id(0);
                     for (uint round = 0; round < same.x % 4 + 2; ++round) {
                       vstore4((uint4)(r, y, i, round), me, near); shared[i] = r;
                       barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                       const uint4 other = vload4(r % 128, near);
                       r += other.x * other.y + other.z - other.w + shared[i ^ 127] + near[round];
                       barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                     }
                     PUT(r)), local uint* near, global uint* shared)
STEP(local_atomics, 64, (const uint me = get_local_id(0); near[me] = 0; barrier(CLK_LOCAL_MEM_FENCE);
                         atomic_add(near + x % 16, y); atomic_max(near + 16 + x % 16, y); atomic_inc(near + 32);
                         barrier(CLK_LOCAL_MEM_FENCE); PUT(atomic_cmpxchg(near + me, 0, 1))), local uint* near)
STEP(all_local_memory, 128, (local uint all_of_it[16384];
                             for (uint k = get_local_id(0); k < 16384; k += 128) all_of_it[k] = x + k;
                             barrier(CLK_LOCAL_MEM_FENCE); PUT(all_of_it[y % 16384]); PUT(all_of_it[16383])))
STEP(collectives, 256, (PUT(work_group_scan_inclusive_add(x)); PUT(work_group_reduce_max(x));
                        PUT(work_group_broadcast(y, 77))))
SUB_GROUPS(sub_groups, (PUT(get_sub_group_local_id()); PUT(sub_group_reduce_add(x)); PUT_FLOAT(sub_group_reduce_min(real(y)));
                        PUT(sub_group_broadcast(x, same.x % 8)); PUT(intel_sub_group_shuffle(x, y % 8));
                        PUT(sub_group_scan_exclusive_max(y)); PUT(sub_group_any(x % 16 == 0));
                        PUT(intel_sub_group_block_read2(in + 32 * get_sub_group_id()).y)))
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
STEP(long_atomics, 64, (global ulong* p = (global ulong*)shared; atom_add(p, wide(x, y)); atom_max(p + 1, wide(x, y));
                        atom_inc(p + 2); PUT(atom_cmpxchg(p + 3 + i, 0, wide(y, x)))), global uint* shared)
#endif
STEP(private_arrays, 64, (uint array[80]; for (uint k = 0; k < 80; ++k) array[(k + x) % 80] = k * y;
                          ((uchar*)array)[y % 320] = x; PUT(array[y % 80]); PUT(array[y % 320 / 4])))
#if WIDTHS == 1
#define ALL_OF(n) _Pragma("nounroll") for (int k = 0; k < n; ++k)
#else
#define ALL_OF(n) _Pragma("unroll") for (int k = 0; k < n; ++k)
#endif
SUB_GROUPS(spills, (uint live[140]; ALL_OF(140) live[k] = in[i + 3 * k];
                    for (uint round = same.x % 2 + 1; round; --round) ALL_OF(140) live[k] += live[(k + 1) % 140];
                    uint r = 0; ALL_OF(140) r = r << 1 ^ live[k]; PUT(r)))

constant sampler_t at_texel = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t with_border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t filtered = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
#define PLACE (int2)(x % 64, y % 32)
STEP(image_loads, 64, (PUT(as_uint(convert_uchar4(read_imageui(numbers, PLACE))));
                       PUT(read_imageui(numbers, PLACE.yy).z); PUT(get_image_width(numbers))), read_only image2d_t numbers)
STEP(sampling, 64, (PUT_COLOUR(read_imagef(picture, at_texel, PLACE * 2 - 9), 0.001f);
                    PUT_NEAR(read_imagef(picture, at_texel, convert_float2(PLACE) + 0.25f).y, 0.001f)),
     read_only image2d_t picture)
STEP(borders, 64, (PUT_COLOUR(read_imagef(picture, with_border, PLACE * 2 - 9), 0.001f);
                   PUT(as_uint(convert_uchar4(read_imageui(numbers, with_border, PLACE * 2 - 9))))),
     read_only image2d_t picture, read_only image2d_t numbers)
STEP(filtering, 64, (PUT_COLOUR(read_imagef(picture, filtered, (float2)(x % 1024, y % 1024) / 512), 0.012f)),
     read_only image2d_t picture)
STEP(other_shapes, 64, (const int4 at = (int4)(x % 16, y % 16, i % 8, 0);
                        PUT_COLOUR(read_imagef(volume, at_texel, at), 0.001f); PUT_NEAR(read_imagef(layers, at).x, 0.001f);
                        PUT_NEAR(read_imagef(line, at_texel, at.x).w, 0.001f)),
     read_only image3d_t volume, read_only image2d_array_t layers, read_only image1d_t line)
STEP(tiles, 64, (PUT_COLOUR(read_imagef(tiled, PLACE), 0.001f)), read_only image2d_t tiled)
STEP(image_writes, 64, (if (y % 8) write_imageui(canvas, (int2)(i % 64, i / 64 * 3), convert_uint4(as_uchar4(x)))),
     write_only image2d_t canvas)
SUB_GROUPS(media_blocks, (const int row = 2 * (i / get_sub_group_size()) % 32, left = i / 128 * 128;
                          const uint2 block = intel_sub_group_block_read2(numbers, (int2)(8, row)); PUT(block.x - block.y);
                          PUT(intel_sub_group_media_block_read_uc4((int2)(-4, row - 1), 16, 4, numbers).z);
                          intel_sub_group_block_write2(canvas, (int2)(left, row), block.yx)),
           read_only image2d_t numbers, write_only image2d_t canvas)
#ifdef __opencl_c_read_write_images
STEP(read_write_images, 64, (const int2 at = (int2)(i % 64, i / 64); write_imageui(canvas, at, convert_uint4(as_uchar4(x)));
                             work_group_barrier(CLK_IMAGE_MEM_FENCE);
                             PUT(as_uint(convert_uchar4(read_imageui(canvas, (int2)(63 - at.x, at.y)))))),
     read_write image2d_t canvas)
#endif

TIMED(time_copy, (PUT(x)))
TIMED(time_arithmetic, (float a = real(x) / 256, b = real(y) / 256; for (int k = 0; k < 100; ++k) a = mad(a, b, b);
                        PUT_NEAR(a, 0.001f)))
TIMED(time_filtering, (float4 sum = 0; for (int k = 0; k < 8; ++k) sum += read_imagef(picture, filtered, (float2)(i % 1024 + k, i / 1024) / 1024);
                       PUT_NEAR(sum.x + sum.y + sum.z + sum.w, 0.4f)), read_only image2d_t picture)
