#include <numeric>

#include "builtins/bench.h"
#include "support/process.h"

namespace cruller::test {
namespace {

// out[id] = max(id, floor) * (doubled ? 2 : 1) + get_image_width(image), where floor and doubled can be specialised.
constexpr const char* spirv_assembly = R"(
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpCapability ImageBasic
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %run "run" %ids
OpDecorate %ids BuiltIn GlobalInvocationId
OpDecorate %floor SpecId 7
OpDecorate %doubled SpecId 8
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%uint2 = OpTypeVector %uint 2
%ulong3 = OpTypeVector %ulong 3
%input = OpTypePointer Input %ulong3
%global = OpTypePointer CrossWorkgroup %uint
%image2d = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
%signature = OpTypeFunction %void %global %image2d
%zero = OpConstant %uint 0
%floor = OpSpecConstant %uint 1
%doubled = OpSpecConstantFalse %bool
%ids = OpVariable %input Input
%run = OpFunction %void None %signature
%out = OpFunctionParameter %global
%image = OpFunctionParameter %image2d
%entry = OpLabel
%all = OpLoad %ulong3 %ids
%id = OpCompositeExtract %ulong %all 0
%narrow = OpUConvert %uint %id
%most = OpExtInst %uint %std u_max %narrow %floor
%more = OpSelect %uint %doubled %most %zero
%size = OpImageQuerySizeLod %uint2 %image %zero
%width = OpCompositeExtract %uint %size 0
%sum = OpIAdd %uint %most %more
%total = OpIAdd %uint %sum %width
%place = OpInBoundsPtrAccessChain %global %out %id
OpStore %place %total
OpReturn
OpFunctionEnd
)";

// Each work-item stores the constant {7, 9, {0...}}, whose array has COUNT words.
constexpr const char* struct_assembly = R"(
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpCapability Int8
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %run "run" %ids
OpDecorate %ids BuiltIn GlobalInvocationId
%void = OpTypeVoid
%uchar = OpTypeInt 8 0
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%ulong3 = OpTypeVector %ulong 3
%count = OpConstant %uint COUNT
%array = OpTypeArray %uint %count
%struct = OpTypeStruct %uint %uchar %array
%input = OpTypePointer Input %ulong3
%global = OpTypePointer CrossWorkgroup %struct
%signature = OpTypeFunction %void %global
%seven = OpConstant %uint 7
%nine = OpConstant %uchar 9
%zeros = OpConstantNull %array
%value = OpConstantComposite %struct %seven %nine %zeros
%ids = OpVariable %input Input
%run = OpFunction %void None %signature
%out = OpFunctionParameter %global
%entry = OpLabel
%all = OpLoad %ulong3 %ids
%id = OpCompositeExtract %ulong %all 0
%place = OpInBoundsPtrAccessChain %global %out %id
OpStore %place %value
OpReturn
OpFunctionEnd
)";

// *p /= *q, on float16.
constexpr const char* division_assembly = R"(
OpCapability Addresses
OpCapability Kernel
OpCapability Vector16
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %run "run"
%void = OpTypeVoid
%float = OpTypeFloat 32
%float16 = OpTypeVector %float 16
%global = OpTypePointer CrossWorkgroup %float16
%signature = OpTypeFunction %void %global %global
%run = OpFunction %void None %signature
%p = OpFunctionParameter %global
%q = OpFunctionParameter %global
%entry = OpLabel
%a = OpLoad %float16 %p
%b = OpLoad %float16 %q
%quotient = OpFDiv %float16 %a %b
OpStore %p %quotient
OpReturn
OpFunctionEnd
)";

std::string assemble_spirv(const std::string& text) {
  const TempDir dir;
  return run_program({"spirv-as", "--target-env", "spv1.0", dir.write("a.spvasm", text), "-o", "-"}).out;
}

}  // namespace

TEST_CASE("SPIR-V stores a struct as one value") {
  const size_t count = GENERATE(1, 70), words = 2 + count;
  std::string text = struct_assembly;
  const std::string module = assemble_spirv(text.replace(text.find("COUNT"), 5, std::to_string(count)));
  on_devices_with("cl_khr_il_program", [&](const Session& session) {
    const Program program = make(clCreateProgramWithIL, session.context.get(), module.data(), module.size());
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const Mem out = session.buffer(std::vector<uint32_t>(40 * words, 1));
    session.run(make(clCreateKernel, program.get(), "run"), {{40}}, out);
    std::vector<uint32_t> found = session.read<uint32_t>(out), expected(found.size());
    for (size_t i = 0; i < found.size(); i += words) {
      found[i + 1] &= 0xff;  // The rest is padding.
      expected[i] = 7;
      expected[i + 1] = 9;
    }
    CHECK(found == expected);
  });
}

TEST_CASE("SPIR-V divides as OpenCL C does") {
  const std::string module = assemble_spirv(division_assembly);
  std::vector<float> dividends(16), divisors(16);
  std::iota(dividends.begin(), dividends.end(), 5.0F);
  std::iota(divisors.begin(), divisors.end(), 41.0F);
  on_devices_with("cl_khr_il_program", [&](const Session& session) {
    const auto quotients = [&](cl_kernel kernel) {
      const Mem values = session.buffer(dividends);
      session.run(kernel, {{1}}, values, session.buffer(divisors));
      return session.read<float>(values);
    };
    const Program program = make(clCreateProgramWithIL, session.context.get(), module.data(), module.size());
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    CHECK(quotients(make(clCreateKernel, program.get(), "run")) ==
          quotients(session.kernel("kernel void run(global float16* p, global float16* q) { *p /= *q; }")));
  });
}

TEST_CASE("SPIR-V runs, with its constants specialised") {
  const std::string module = assemble_spirv(spirv_assembly);
  on_devices_with("cl_khr_il_program", [&](const Session& session) {
    const Program program = make(clCreateProgramWithIL, session.context.get(), module.data(), module.size());
    const auto results = [&] {
      check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
      const Mem out = session.buffer(4 * sizeof(int));
      session.run(make(clCreateKernel, program.get(), "run"), {{4}}, out, session.image({CL_R, CL_FLOAT}, 100, 1));
      return session.read<int>(out);
    };
    CHECK(results() == std::vector{101, 101, 102, 103});
    const int floor = 2;
    const char doubled = 1;
    CHECK(clSetProgramSpecializationConstant(program, 9, 4, &floor) == CL_INVALID_SPEC_ID);
    CHECK(clSetProgramSpecializationConstant(program, 7, 1, &doubled) == CL_INVALID_VALUE);
    check(clSetProgramSpecializationConstant(program, 7, 4, &floor));
    check(clSetProgramSpecializationConstant(program, 8, 1, &doubled));
    CHECK(results() == std::vector{104, 104, 104, 106});

    const std::string garbled = module.substr(0, 20) + std::string(40, '\x7f');
    const Program refused = make(clCreateProgramWithIL, session.context.get(), garbled.data(), garbled.size());
    CHECK(clBuildProgram(refused, 0, nullptr, "", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE);
    CHECK_THAT(session.log(refused), Catch::Contains("cannot read the SPIR-V"));
  });
}

}  // namespace cruller::test
