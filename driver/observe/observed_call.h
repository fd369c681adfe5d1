/* What an entry point tells of a call, for BRISK_VERBOSE and for `briskblas profile` and `verify`. */
#ifndef BRISK_OBSERVED_CALL_H
#define BRISK_OBSERVED_CALL_H

#include "driver/runtime/route.h"
#include "driver/runtime/text.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* How our result compared with the fallback's. */
typedef struct {
    enum { UNCHECKED, AGREES, DIFFERS, FLIPPED } kind; /* the last is right, but has other signs */
    double ours, theirs;                               /* the first element that differs, or its real part */
} verdict;

typedef struct {
    route_id route;
    int64_t start; /* from trace_start */
    verdict verdict;
} call_outcome;

/* One routine's calls are told apart by some integers, such as flags and sizes. */
typedef struct {
    const char *routine;
    uint64_t routine_key; /* brisk_key_of_name(routine), which the caller may keep */
    const ptrdiff_t *integers;
    int count;
    /* Appends the shape as the user reads it, as in "col N m=4 n=4". Called only where text is needed. */
    void (*describe)(text_builder *text, const ptrdiff_t *integers, const void *context);
    const void *context;
} call_shape;

/* One step of a hash. The factor is 2^64 over the golden ratio, which spreads small values far apart in the
   top bits. */
static inline uint64_t mix_into_key(uint64_t key, uint64_t value) {
    return (key ^ value) * 0x9e3779b97f4a7c15U;
}

/* The same in every process. Never 0. */
static inline uint64_t brisk_key_of_name(const char *routine) {
    size_t left = strlen(routine);
    uint64_t key = mix_into_key(0, left), word;
    for (; left >= sizeof word; left -= sizeof word, routine += sizeof word) {
        memcpy(&word, routine, sizeof word);
        key = mix_into_key(key, word);
    }
    for (; left > 0; left--)
        key = mix_into_key(key, (unsigned char)*routine++);
    return key | 1;
}

#endif
