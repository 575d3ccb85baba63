; As the SPIR 1.2 specification names and describes things.
target triple = "spir64-unknown-unknown"

declare spir_func <4 x float> @_Z6vload4mPKU3AS1f(i64, ptr addrspace(1))
declare spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(ptr addrspace(1), i32, <2 x i32>)

define spir_kernel void @add_pixel(ptr addrspace(1) %values, ptr addrspace(1) %image, i32 %sampler) {
  %before = call spir_func <4 x float> @_Z6vload4mPKU3AS1f(i64 0, ptr addrspace(1) %values)
  %pixel = call spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(ptr addrspace(1) %image, i32 %sampler, <2 x i32> <i32 5, i32 5>)
  %sum = fadd <4 x float> %before, %pixel
  store <4 x float> %sum, ptr addrspace(1) %values
  ret void
}

!opencl.kernels = !{!0}
!0 = !{ptr @add_pixel, !1, !2, !3}
!1 = !{!"kernel_arg_addr_space", i32 1, i32 1, i32 0}
!2 = !{!"kernel_arg_access_qual", !"none", !"read_only", !"none"}
!3 = !{!"kernel_arg_type", !"float*", !"image2d_t", !"sampler_t"}
