/* This instruction set has no masked loads. */
#include "kernel/generic/kept_lanes.h"
