// A video filter that links Cruller statically: NV12 to RGB, resize, sharpen, tone-map.
#include <cruller/cruller.h>
#include <getopt.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "common/output.h"
#include "common/progress.h"
#include "filter_source.h"

namespace example {
namespace {

constexpr char usage[] = R"(usage: filter [OPTION...] [INPUT]
Filters a PNG, JPEG or BMP picture or a Y4M clip (- is standard input), or with no input a test card.
  -o, --output FILE    .png, .jpg or .bmp for the first frame; .y4m or - for all (default: filtered.png or .y4m)
  -w, --width PIXELS   of the result, which keeps its shape (default: the input's, up to 1920)
  -s, --sharpen AMOUNT 0 to 10 (default: 0.8)
  -e, --exposure STOPS 0 to 4, before tone-mapping (default: 0.7)
)";

struct Options {
  std::string input;
  std::string output;
  int width = 0;
  float sharpen = 0.8f;
  float exposure = 0.7f;
};

float option_number(const char* name, int least, int most) {
  char* end = nullptr;
  const float value = std::strtof(optarg, &end);
  if (end != optarg && *end == '\0' && value >= least && value <= most) return value;
  throw std::runtime_error(std::string(name) + " takes a number from " + std::to_string(least) + " to " +
                           std::to_string(most) + ", not '" + optarg + "'");
}

Options parse_options(int argc, char** argv) {
  constexpr option known[] = {{"output", 1, nullptr, 'o'},   {"width", 1, nullptr, 'w'}, {"sharpen", 1, nullptr, 's'},
                              {"exposure", 1, nullptr, 'e'}, {"help", 0, nullptr, 'h'},  {}};
  Options options;
  for (int letter = 0; (letter = getopt_long(argc, argv, "o:w:s:e:h", known, nullptr)) != -1;) {
    switch (letter) {
      case 'o': options.output = optarg; break;
      case 'w': options.width = static_cast<int>(option_number("--width", 1, largest_side)); break;
      case 's': options.sharpen = option_number("--sharpen", 0, 10); break;
      case 'e': options.exposure = option_number("--exposure", 0, 4); break;
      default: std::fputs(usage, letter == 'h' ? stdout : stderr); std::exit(letter == 'h' ? 0 : 2);
    }
  }
  if (argc - optind > 1) throw std::runtime_error("there may be only one input");
  if (optind < argc) options.input = argv[optind];
  return options;
}

Format resized(Format format, int wanted_width) {
  const int width = wanted_width > 0 ? wanted_width : std::min(format.width, 1920);
  format.height =
      static_cast<int>(std::clamp<long>(std::lround(1.0 * format.height * width / format.width), 1, largest_side));
  format.width = width;
  return format;
}

void filter(const Options& options) {
  const std::unique_ptr<Reader> reader = options.input.empty() ? generate_input() : open_input(options.input);
  const Format& in = reader->format;
  const Format out = resized(in, options.width);
  const std::string path = !options.output.empty() ? options.output : reader->is_clip ? "filtered.y4m" : "filtered.png";
  Writer writer(path, options.input, out);
  std::vector<uint8_t> frame(in.frame_size());
  reader->read(frame);

  // The clock runs from the first OpenCL call until the first frame is ready, and so leaves out the codecs.
  const Stopwatch watch;
  const Device device;
  cl_program program = device.build(kernel_source);
  const double built_ms = watch.milliseconds();
  cl_kernel nv12_to_rgb = create(clCreateKernel, program, "nv12_to_rgb");
  cl_kernel resize = create(clCreateKernel, program, "resize");
  cl_kernel sharpen = create(clCreateKernel, program, "sharpen");
  cl_kernel tone_map = create(clCreateKernel, program, "tone_map");
  cl_mem nv12 = device.buffer(frame.size());
  cl_mem rgb = device.image({CL_RGBA, CL_UNORM_INT8}, in.width, in.height);
  cl_mem scaled = device.image({CL_RGBA, CL_UNORM_INT16}, out.width, out.height);
  cl_mem sharp = device.image({CL_RGBA, CL_UNORM_INT16}, out.width, out.height);
  const Output output(device, program, writer, out);
  const cl_float2 scale{{1.0f * in.width / out.width, 1.0f * in.height / out.height}};
  const auto taps = static_cast<cl_int>(std::clamp(std::ceil(scale.s[0] / 1.5f), 1.0f, 16.0f));

  Progress progress(reader->frame_count);
  do {
    check(clEnqueueWriteBuffer(device.queue, nv12, CL_FALSE, 0, frame.size(), frame.data(), 0, nullptr, nullptr));
    device.run(nv12_to_rgb, in.width, in.height, nv12, rgb, colour_constants(in));
    device.run(resize, out.width, out.height, rgb, scaled, scale, taps);
    device.run(sharpen, out.width, out.height, scaled, sharp, options.sharpen);
    device.run(tone_map, out.width, out.height, sharp, output.rgba, std::exp2(options.exposure));
    output.finish();
    if (progress.frames() == 0) {
      const double first_ms = watch.milliseconds();
      constexpr const char* origins[] = {"compiled", "from the cache", "from a bundle", "from the host"};
      cruller_origin origin{};
      check(cruller_get_origin(program, device.id, &origin));
      std::fprintf(stderr, "first frame in %.1f ms (kernels %s in %.1f ms) on %s\n", first_ms, origins[origin],
                   built_ms, device.name().c_str());
    }
    output.write();
    progress.add_frame();
  } while (writer.is_clip() && reader->read(frame));

  progress.clear();
  std::fprintf(stderr, "%dx%d to %dx%d, ", in.width, in.height, out.width, out.height);
  if (progress.frames() > 1) std::fprintf(stderr, "%zu frames at %.0f a second, ", progress.frames(), progress.rate());
  std::fprintf(stderr, "written to %s\n", path == "-" ? "standard output" : path.c_str());
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  try {
    example::filter(example::parse_options(argc, argv));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "filter: %s\n", error.what());
    return 1;
  }
}
