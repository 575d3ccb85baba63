// A simulator forgives a missing flush or workaround, and silicon does not. So our batches are compared, field by
// field, with those of drivers that do run on silicon, and tests/sim/differences.txt gives a reason for each
// difference.
#include <fnmatch.h>

#include <set>
#include <sstream>

#include "common/error.h"
#include "other_drivers.h"

namespace cruller::test {
namespace {

/// From "STRUCTURE: field" to every value that it has in a batch.
using Fields = std::map<std::string, std::set<uint64_t>>;

/// Of the last batch that has a walker.
Fields fields_in(const std::string& trace) {
  const size_t walker = trace.rfind("GPGPU_WALKER");
  const size_t start = trace.rfind("counts\t", walker);
  std::istringstream lines(trace.substr(start == std::string::npos ? 0 : trace.find('\n', start) + 1));
  Fields fields;
  std::string structure, field, value, register_name;
  while (std::getline(lines, structure, '\t') && std::getline(lines, field, '\t') && std::getline(lines, value) &&
         structure != "counts") {
    if (field == "Register Offset") {
      register_name = (std::ostringstream() << "register " << std::hex << std::stoull(value)).str();
    } else if (field == "Data DWord") {
      fields[concat(structure, ": ", register_name)].insert(std::stoull(value));
    } else {
      fields[concat(structure, ": ", field)].insert(std::stoull(value));
    }
  }
  return fields;
}

/// The patterns of a section of differences.txt, each with whether it has explained anything.
std::map<std::string, bool> explained_in(const std::string& section) {
  std::map<std::string, bool> patterns;
  std::istringstream lines(read_file(source_dir() / "tests/sim/differences.txt"));
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('[')) inside = line == "[" + section + "]";
    if (inside && std::isalnum(static_cast<unsigned char>(line[0]))) patterns[line] = false;
  }
  return patterns;
}

void compare_batches(Fields ours, Fields theirs, std::map<std::string, bool>& patterns) {
  Fields all = ours;
  all.insert(theirs.begin(), theirs.end());
  REQUIRE(ours.contains("GPGPU_WALKER: SIMD Size"));
  for (const auto& [name, values] : all) {
    bool explained = ours[name] == theirs[name];
    for (auto& [pattern, used] : patterns) {
      if (ours[name] != theirs[name] && fnmatch(pattern.c_str(), name.c_str(), 0) == 0) explained = used = true;
    }
    if (!explained)
      FAIL_CHECK(name << " is " << Catch::Detail::stringify(ours[name]) << " and theirs "
                      << Catch::Detail::stringify(theirs[name]));
  }
}

void check_all_used(const std::map<std::string, bool>& patterns) {
  for (const auto& [pattern, used] : patterns) {
    if (!used) FAIL_CHECK("there is no longer a difference in " << pattern);
  }
}

Fields launched(const std::string& driver, const std::string& chip, const std::string& workload) {
  const TempDir folder;
  return fields_in(launch_with(driver, chip, workload, folder));
}

const std::string with_local_memory = R"(// global: 1024
// group: 64
// arg: in uint 4096
// arg: out uint 4096
kernel void run(global const uint* src, global uint* dst) {
  local uint tile[64];
  tile[get_local_id(0)] = src[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  dst[get_global_id(0)] = tile[63 - get_local_id(0)];
})";

const std::string with_images = R"(// global: 64 64
// group: 16 8
// arg: image_in RGBA UNORM_INT8 96 96
// arg: image_out RGBA UNORM_INT8 64 64
constant sampler_t bilinear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
kernel void run(read_only image2d_t src, write_only image2d_t dst) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(dst, at, read_imagef(src, bilinear, convert_float2(at) / 64));
})";

/// An image's launch is not a context's first, so Intel's driver leaves out the state that an earlier batch set.
Fields only_surfaces_and_samplers(Fields fields) {
  std::erase_if(fields, [](const auto& entry) {
    return !entry.first.starts_with("RENDER_SURFACE") && !entry.first.starts_with("SAMPLER") &&
           !entry.first.starts_with("GPGPU_WALKER");
  });
  return fields;
}

}  // namespace

TEST_CASE("Each difference from Intel's batches has a reason", "[no-sanitizer]") {
  const std::string ours = read_file(build_dir() / "cruller.icd");
  auto patterns = explained_in("Intel");
  for (const char* chip : {"skl", "bxt", "bdw"}) {
    INFO(chip);
    compare_batches(launched(ours, chip, with_local_memory), launched(intel_driver, chip, with_local_memory), patterns);
    compare_batches(only_surfaces_and_samplers(launched(ours, chip, with_images)),
                    only_surfaces_and_samplers(launched(intel_driver, chip, with_images)), patterns);
  }
  check_all_used(patterns);
}

TEST_CASE("Each difference from Mesa's batches has a reason", "[no-sanitizer]") {
  const TempDir folder;
  const std::string shader = compile_shader("like", "tile[me] = x; barrier(); dst[i] = tile[63 - me];", folder);
  auto patterns = explained_in("Mesa");
  for (const char* chip : {"ivb", "byt", "hsw", "chv"}) {
    INFO(chip);
    compare_batches(launched(read_file(build_dir() / "cruller.icd"), chip, with_local_memory),
                    fields_in(dispatch_with_mesa(chip, {shader}, folder)), patterns);
  }
  check_all_used(patterns);
}

}  // namespace cruller::test
