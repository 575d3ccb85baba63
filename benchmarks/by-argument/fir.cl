// A filter whose number of taps is an argument.
// global: 1024*1024
// arg: in float 1024*1025
// arg: in float 16
// arg: out float 1024*1024
// arg: int 16
// tolerance: 1e-5
kernel void run(global const float* in, constant float* taps, global float* out, int count) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < count; k++) sum += in[i + k] * taps[k];
  out[i] = sum;
}
