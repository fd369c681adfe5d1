/* Replaces the allocator and pthread_create with versions that count, and fail on request. */
#ifndef TEST_SCARCITY_H
#define TEST_SCARCITY_H

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    atomic_long allocations_left; /* before they fail; negative for no limit */
    atomic_long allocations, refusals;
    atomic_long bytes_held, most_bytes_held;
    atomic_bool refuses_threads;
} scarcity;

extern scarcity resources;

#endif
