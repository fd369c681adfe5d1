/* This instruction set has no masked loads. */
#include "kernel/simd/kept_lanes.h"
