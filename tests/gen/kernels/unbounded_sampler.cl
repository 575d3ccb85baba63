// ffmpeg's remap filters across the edge with no address mode. OpenCL leaves that undefined, and our devices agree.
// global: 16 2
// arg: image_in RGBA UNORM_INT8 8 8
// arg: image_out RGBA UNORM_INT8 16 2
// tolerance: 2
constant sampler_t unbounded = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
kernel void run(read_only image2d_t in, write_only image2d_t out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, unbounded, convert_float2(at) / 2));
}
