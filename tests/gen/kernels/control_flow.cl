// global: 200
// group: 100
// options: -cl-std=CL3.0
// arg: in uint 256
// arg: out uint 200*2
kernel void run(global const uint* src, global uint* dst) {
  uint i = get_global_id(0), x = src[i], n = 0, shared = 0;
  if (x & 1) goto second;
first:
  x = x * 3 + src[n++ % 256];
  if (x % 11 == 0) goto out;
second:
  x ^= x >> 5;
  if (n < i % 9) goto first;
  if (x & 4 && ++n < 12) goto second;
out:
  // A counter that all lanes share, but that each leaves at its own time, from two loops at once.
  for (int a = 0; a < 6; ++a) {
    for (int b = 0; b < src[a] % 5; ++b) {
      shared += src[a + b];
      if ((shared ^ x) % 13 == 0) goto done;
      if (src[b] & 1) continue;
      switch ((x >> b) % 5) {
        case 0: x += 7;
        case 1: x ^= a; break;
        case 3: if (i == 77) return;
        default: n += b;
      }
    }
  }
done:
  dst[2 * i] = x + n;
  dst[2 * i + 1] = shared;
}
