// A colour transform and a gamma curve on float4 pixels.
// global: 1280*720
// arg: in float 1280*720*4
// arg: in float 16
// arg: out float 1280*720*4
// tolerance: 1e-4
kernel void run(global const float4* src, constant float4* matrix, global float4* dst) {
  float4 p = src[get_global_id(0)];
  float3 mixed = (float3)(dot(p, matrix[0]), dot(p, matrix[1]), dot(p, matrix[2]));
  dst[get_global_id(0)] = (float4)(sqrt(clamp(mixed, 0.0f, 1.0f)), p.w);
}
