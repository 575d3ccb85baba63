// A filter whose length is known only at run time.
// global: 48000*10
// arg: in float 480064
// arg: in float 64
// arg: out float 48000*10
// arg: int 64
// tolerance: 1e-4
kernel void run(global const float* samples, constant float* taps, global float* filtered, int count) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < count; ++k) sum += taps[k] * samples[i + k];
  filtered[i] = sum;
}
