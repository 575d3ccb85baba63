// What a back end gives for sub-groups. A sub-group is a run of work-items, in order of their linear local ids, that
// are the lanes of one SIMD thread.
#pragma once

#include "library.h"

uint __cruller_sub_group_width(void) __attribute__((const));
// The `x` of a lane. Any number is safe, but only a lane that is here too gives a meaningful value.
uint __cruller_shuffle(uint x, uint lane) __attribute__((convergent));
// A bit for each lane that is here, and whose `predicate` holds. NVIDIA's layer lacks it.
uint __cruller_ballot(bool predicate) __attribute__((convergent));

// `size` bytes (1, 2 or 4) of a row's storage, from byte `at.x`. A read outside the image repeats the nearest texel,
// and a write there does nothing.
#define RAW_READ(access) uint PRIMITIVE __cruller_read_raw(access image2d_t image, int2 at, int size)
#define RAW_WRITE(access) void PRIMITIVE __cruller_write_raw(access image2d_t image, int2 at, int size, uint value)
RAW_READ(read_only);
RAW_READ(read_write);
RAW_WRITE(write_only);
RAW_WRITE(read_write);
