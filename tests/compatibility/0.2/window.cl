kernel void run(global const int* in, global int* out, int radius, int frame) {
  int sum = frame;
  for (int i = 0; i < radius; i++) sum += in[get_global_id(0) * radius + i];
  out[get_global_id(0)] = sum / radius;
}
