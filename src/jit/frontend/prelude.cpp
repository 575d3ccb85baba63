#include "jit/frontend/prelude.h"

#include <algorithm>
#include <array>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMBED_TEXT(name, path)                                                           \
  asm(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection\n"); \
  extern "C" const char name[]
// NOLINTEND(bugprone-macro-parentheses)

EMBED_TEXT(cruller_base_header, CLANG_BASE_HEADER);
EMBED_TEXT(cruller_group_functions, GROUP_FUNCTIONS_HEADER);
EMBED_TEXT(cruller_intel_functions, INTEL_FUNCTIONS_HEADER);

namespace cruller::jit {
namespace {

/// The base header claims every extension for SPIR, whatever `-cl-ext` says.
std::string undefine_missing(std::string_view header, const Target& target) {
  constexpr std::string_view directive = "\n#define ";
  std::string text;
  for (size_t at = 0; (at = header.find(directive, at)) != std::string_view::npos;) {
    at += directive.size();
    const std::string_view name = header.substr(at, header.find_first_of(" (\n", at) - at);
    if (!name.starts_with("cl_") && !name.starts_with("__opencl_c_")) continue;
    // The first is internal to Clang. The second is set only for OpenCL C 2.0, which cannot do without it.
    if (name == "__opencl_c_named_address_space_builtins" || name == "__opencl_c_generic_address_space") continue;
    if (!target.has(name)) text += concat("#undef ", name, "\n");
  }
  return text;
}

std::string define_present(const Target& target) {
  std::string text = "#define __OPENCL_VERSION__ 300\n";
  if (target.has("__opencl_c_images")) text += "#define __IMAGE_SUPPORT__ 1\n";
  for (const std::string_view name : target.language) {
    if (name.starts_with("cl_")) {
      // `begin` makes Clang accept the pragma of an extension that it does not know.
      text += concat("#ifndef ", name, "\n#define ", name, " 1\n#endif\n#pragma OPENCL EXTENSION ", name,
                     " : begin\n#pragma OPENCL EXTENSION ", name, " : end\n");
    } else {
      text += concat("#if __OPENCL_C_VERSION__ >= 200 && !defined(", name, ")\n#define ", name, " 1\n#endif\n");
    }
  }
  return text;
}

/// Their hundreds of declarations take longer to parse than a small kernel does.
bool may_call(std::string_view part_of_name, const wire::Request& request) {
  const auto signs = std::to_array<std::string_view>({part_of_name, "include", "##", {"\0", 1}});
  return std::ranges::any_of(signs, [&](std::string_view sign) {
    return request.source.find(sign) != std::string::npos || request.options.find(sign) != std::string::npos;
  });
}

}  // namespace

std::string declare_later_functions(std::string_view log) {
  const auto missed = [&](std::string_view name) {
    return log.find(concat("undeclared identifier '", name, "'")) != log.npos;
  };
  constexpr std::string_view attributes = " __attribute__((overloadable, const)) ";
  std::string text;
  for (const char* name : {"get_global_linear_id", "get_local_linear_id"}) {
    if (missed(name)) text += concat("size_t", attributes, name, "(void);\n");
  }
  // Its block writes took an image with no access qualifier. The build fails again if any image is also read.
  if (log.find("no matching function for call to 'intel_sub_group_") != log.npos &&
      log.find("block_write") != log.npos) {
    text += "#define image2d_t __write_only image2d_t\n";
  }
  if (missed("get_simd_size")) text += "#define get_simd_size get_max_sub_group_size\n";
  if (!missed("ctz")) return text;
  for (const char* type : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"}) {
    for (const char* width : {"", "2", "3", "4", "8", "16"})
      text += concat(type, width, attributes, "ctz(", type, width, ");\n");
  }
  return text;
}

std::string make_prelude(const wire::Request& request, const Target& target) {
  return concat(
      "#pragma clang system_header\n", define_present(target), cruller_base_header,
      undefine_missing(cruller_base_header, target),
      may_call("work_group_", request) || may_call("intel_sub_group_", request) ? cruller_group_functions : "",
      may_call("intel_sub_group_", request) ? cruller_intel_functions : "");
}

}  // namespace cruller::jit
