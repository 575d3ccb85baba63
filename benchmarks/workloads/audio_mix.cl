// Two stereo streams of 16 bits, panned and mixed with a soft limiter.
// global: 1024*1024
// arg: in short 2048*1024
// arg: in short 2048*1024
// arg: out short 2048*1024
// arg: float 0.35
// tolerance: 1
kernel void run(global const short* a, global const short* b, global short* mixed, float pan) {
  int i = get_global_id(0);
  float left = a[2 * i] * pan + b[2 * i] * (1 - pan), right = a[2 * i + 1] * (1 - pan) + b[2 * i + 1] * pan;
  mixed[2 * i] = convert_short_sat_rte(32767 * tanh(left / 20000));
  mixed[2 * i + 1] = convert_short_sat_rte(32767 * tanh(right / 20000));
}
