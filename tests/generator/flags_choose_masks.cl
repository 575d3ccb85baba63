// global: 99 1
// options: -cl-std=CL3.0 -w
// arg: in uchar 524288
// arg: out uchar 76032
// arg: out ulong 99
// arg: out uint 64
// arg: out uint 64
// arg: out uint 1980
// arg: int 99
// arg: uint 1
kernel void run(global const uchar* in, global uchar* out, global ulong* hashes, global uint* totals, global uint* bins, global uint* rows, int w, uint n) {
int x = get_global_id(0), y = get_global_id(1);
int id = (y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0), items = get_global_size(0) * get_global_size(1);
uint table[8] = {0};
ulong hash = 0;
uint v0 = ((global const uint*)in)[n];
ulong v1 = ((global const ulong*)in)[(x % 4)];
char v2 = ((global const char*)in)[(999 - x * (int)n / 3)];
long v3 = ((global const long*)in)[(x * 5 / 3)];
atomic_xor(&totals[41], (uint)((uint)(uint)v0 >> (uint)3));
switch ((uint)(uint)v2 % 5) {
case 0: v0 += as_uint((uint)(as_uint((uint)(uint)v2) + as_uint((uint)(uint)35)));
case 1: v0 ^= (uint)((uint)in[in[id] + n]); break;
case 3: v0 = (uint)((uint)table[(uint)(uint)v1 & 7]); break;
default: v0 *= 3;
}
if (((uint)(x - 3) < 20)) {
for (int k = 0; k < n * 5; ++k) v0 = v0 * 3 + ((global const ushort*)in)[id * (int)n + k];
((global short*)(out + items * 0))[id * 1] = ((global const short*)in)[(id % w)];
}
else {
((global char*)(out + items * 64))[id] = as_char((uchar)((uint)(char)(char)v1 + (uint)(char)(char)v3));
if ((y & 1)) { hashes[id] = v0; return; }
}
v1 = as_ulong((ulong)(as_ulong(as_ulong((ulong)(as_ulong((ulong)(ulong)(x & (8 - 1))) + as_ulong((ulong)(ulong)v0)))) + as_ulong(as_ulong((ulong)(as_ulong((ulong)(ulong)x) * (ulong)2 + as_ulong(((global const ulong*)in)[id]))))));
vstore8((int8)((int)(abs_diff(in[x * 8], in[x * 8 + 70]) + abs_diff(in[x * 8 + 1], in[x * 8 + 71]) + abs(in[x * 8 + 2] - in[x * 8 + 72]) + abs(in[x * 8 + 3] - in[x * 8 + 73]))), id * 2, ((global int*)(out + items * 128)));
((global ushort*)(out + items * 192))[id] = (ushort)(rhadd((ushort)(ushort)v3, (ushort)(ushort)v1));
if ((x < w)) {
v0 ^= as_uint((uint)(as_uint((uint)(uint)v3) << (uint)4));
}
else {
if ((get_global_id(0) + 1 < w)) {
for (uint i13 = 0, at = id; i13 < n; ++i13, v0 += in[at += 1]) {
vstore3((uchar3)(convert_uchar3_sat(fmin(floor(convert_float3((uint3)(uint)v2) * 0.25f), 1000))), items - 1 - id, ((global uchar*)(out + items * 256)));
if (((long)(long)min(x + 2, w) % 3 == 0)) { hashes[id] = v0; return; }
v2 ^= (char)(convert_char_sat(fmin(floor(convert_float((uchar)((uchar)(uchar)v0 / (uchar)4)) * 0.25f), 1000)));
}
atomic_xor(&totals[41], (uint)((uint)(uint)v1 | (uint)(uint)v3));
((global long*)(out + items * 320))[id] = (long)((long)(long)v2 < (long)(long)5 ? (long)(long)n : (long)(long)v0);
}
if ((x < w)) { hashes[id] = v0; return; }
for (int i20 = x; i20 < w; i20 += 97, v0 += in[i20]) {
for (int i21 = x; i21 < w; i21 += 97, v0 += in[i21]) {
if ((x % 4 == 0)) continue;
v1 ^= (ulong)((ulong)(short)(in[id] > (char)as_uint((uint)(as_uint((uint)(uint)v0) * (uint)30 + as_uint((uint)(uint)(y * w + clamp(x - 1, 0, w - 1))))) ? abs(in[(999 - x * (int)n / 3)] - (char)(uint)(rhadd(((global const uint*)in)[(uchar)(x + 230)], (uint)(uint)v3))) / 1 : (in[((uint)(uint)v2 & 1023)] * 200 + (ushort)as_uint((uint)(as_uint((uint)(uint)n) - as_uint((uint)(uint)v3)))) >> 3));
}
}
}
vstore3(as_uint3((uint3)(as_uint3((uint3)(uint)v3) * as_uint3((uint3)(uint)x))), items - 1 - id, ((global uint*)(out + items * 384)));
hash = hash * 1000003 + v0;
hash = hash * 1000003 + v1;
hash = hash * 1000003 + v2;
hash = hash * 1000003 + v3;
hashes[id] = hash + table[v0 & 7];
}
