// In these terms the vectoriser can see that a lane's number is strided, and its sub-group's uniform.
#include "common/sub_groups.h"

uint __cruller_place_in_group(void) __attribute__((const));
uint __cruller_sub_group_start(uint place) __attribute__((const));

uint BUILT_IN get_sub_group_local_id() { return __cruller_place_in_group() - __cruller_sub_group_start(__cruller_place_in_group()); }
uint BUILT_IN get_sub_group_id() { return __cruller_sub_group_start(__cruller_place_in_group()) / __cruller_sub_group_width(); }
