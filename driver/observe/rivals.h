/* The libraries that a program would have used without us, for `briskblas compare` and `info` to name. */
#ifndef BRISK_RIVALS_H
#define BRISK_RIVALS_H

#include "driver/provider/provider.h"

#include <stdatomic.h>

typedef struct {
    library_grade grade;
    char path[1024];
    char build[160], kernels[32]; /* as an OpenBLAS tells them; empty for any other */
} rival;

void brisk_describe_rival(rival *r, counterpart other);

/* Several processes fill it at once, each library once. */
enum { MOST_RIVALS = 8 };
typedef struct {
    atomic_uint_least64_t keys[MOST_RIVALS]; /* a hash of the path; 0 while free */
    rival each[MOST_RIVALS];
} rival_list;

void brisk_list_rival(rival_list *list, counterpart other);

#endif
