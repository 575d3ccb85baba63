#include "scale.h"

kernel void run(global int* out) { out[get_global_id(0)] = get_global_id(0) * SCALE + OFFSET; }
