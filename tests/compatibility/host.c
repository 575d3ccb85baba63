/* A program written against release 0.1's public API. Every later release must build and run it as it is.
 *
 *   host                 builds from source
 *   host bundle FILE     the same, with a bundle handed over in memory
 *   host load FILE       builds from a program binary
 *   host save FILE       builds from source, and writes the program binary
 */
#include <cruller/cruller.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) \
  if (!(condition)) return fprintf(stderr, "line %d: %s\n", __LINE__, #condition), 1

/* It takes each kind of argument, so that the stored binary holds the whole contract with the device. */
static const char* source =
    "typedef struct { char a; int b; } Pair;\n"
    "kernel void run(global int* out, Pair pair, local int* shared, read_only image2d_t image, sampler_t sampler) {\n"
    "  int i = get_local_id(0);\n"
    "  shared[i] = read_imageui(image, sampler, (int2)(get_global_id(0), 0)).x * pair.a + pair.b;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[get_global_id(0)] = shared[3 - i];\n"
    "  if (get_global_id(0) == 5) printf(\"%s %d:\", \"item\", i);\n"
    "}\n";

static void hear(const char* topic, const char* line, void* count) {
  *(int*)count += strcmp(topic, "cache") == 0 && *line;
}

int main(int argc, char** argv) {
  const char* mode = argc > 2 ? argv[1] : "";
  static unsigned char bytes[1 << 20];
  unsigned char* binary = bytes;
  size_t size = 0;
  if (strcmp(mode, "bundle") == 0 || strcmp(mode, "load") == 0) {
    FILE* file = fopen(argv[2], "rb");
    CHECK(file);
    size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
  }
  int lines = 0;
  CHECK(cruller_version()[0] && cruller_set("CRULLER_LOG", "cache") == CL_SUCCESS);
  cruller_set_log_sink(hear, &lines);
  if (strcmp(mode, "bundle") == 0) CHECK(cruller_add_bundle(bytes, size) == CL_SUCCESS);

  cl_device_id device = NULL;
  CHECK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = strcmp(mode, "load") == 0 ? clCreateProgramWithBinary(context, 1, &device, &size,
                                                                             (const unsigned char**)&binary, NULL, NULL)
                                                 : clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 1, &device, "-D UNUSED=1 -cl-mad-enable", NULL, NULL) == CL_SUCCESS);
  cruller_origin origin = CRULLER_ORIGIN_HOST;
  CHECK(cruller_get_origin(program, device, &origin) == CL_SUCCESS && (lines > 0 || origin == CRULLER_ORIGIN_HOST));
  if (strcmp(mode, "save") == 0) {
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) == CL_SUCCESS &&
          size <= sizeof bytes);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS);
    FILE* file = fopen(argv[2], "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
  }

  cl_uchar pixels[] = {1, 2, 3, 4, 5, 6};
  const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 6, .image_height = 1};
  const cl_sampler_properties edge[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE,
                                        CL_ADDRESS_CLAMP_TO_EDGE, 0};
  const struct {
    cl_char a;
    cl_int b;
  } pair = {10, 7};
  cl_int out[8];
  cl_mem buffer = clCreateBuffer(context, 0, sizeof out, NULL, NULL);
  cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
  cl_sampler sampler = clCreateSamplerWithProperties(context, edge, NULL);
  cl_kernel kernel = clCreateKernel(program, "run", NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  clSetKernelArg(kernel, 1, sizeof pair, &pair);
  clSetKernelArg(kernel, 2, 4 * sizeof(cl_int), NULL);
  clSetKernelArg(kernel, 3, sizeof(cl_mem), &image);
  clSetKernelArg(kernel, 4, sizeof(cl_sampler), &sampler);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  const size_t items = 8;
  const size_t group = 4;
  cl_event launch = NULL;
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, &launch) == CL_SUCCESS);
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL) == CL_SUCCESS);
  cruller_counters counters;
  CHECK(cruller_get_counters(launch, &counters, sizeof counters) == CL_SUCCESS && counters.work_items == 8 &&
        counters.group_size[0] == 4);
  for (size_t i = 0; i < items; ++i) printf(" %d", out[i]);
  printf(" from %d", (int)origin);
  return 0;
}
