// Takes one channel out of interleaved audio.
// global: 1024*1024
// arg: in short 1024*1024*2
// arg: out float 1024*1024
// arg: int 2
// arg: int 1
// arg: float 32768
kernel void run(global const short* in, global float* out, int channels, int channel, float full_scale) {
  int i = get_global_id(0);
  out[i] = in[i * channels + channel] / full_scale;
}
