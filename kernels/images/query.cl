// OpenCL C 3.0, 6.15.15.5: image queries.
#include "images/image.h"

#define QUERIES(access, T)                                                                              \
  int BUILT_IN get_image_width(access T image) { return __cruller_image_view(image)->width; }           \
  int BUILT_IN get_image_height(access T image) { return __cruller_image_view(image)->height; }         \
  int BUILT_IN get_image_depth(access T image) { return __cruller_image_view(image)->depth; }           \
  size_t BUILT_IN get_image_array_size(access T image) { return __cruller_image_view(image)->depth; }   \
  int BUILT_IN get_image_channel_order(access T image) { return __cruller_image_view(image)->order; }   \
  int BUILT_IN get_image_channel_data_type(access T image) { return __cruller_image_view(image)->type; }
ALL_IMAGES(QUERIES)

#define FLAT(access, T) int2 BUILT_IN get_image_dim(access T image) { return size_of(__cruller_image_view(image)).xy; }
#define DIMENSIONS(access)                                                                              \
  FLAT(access, image2d_t) FLAT(access, image2d_array_t) FLAT(access, image2d_depth_t) FLAT(access, image2d_array_depth_t) \
  int4 BUILT_IN get_image_dim(access image3d_t image) { return (int4)(size_of(__cruller_image_view(image)), 0); }
DIMENSIONS(read_only)
DIMENSIONS(write_only)
DIMENSIONS(read_write)
