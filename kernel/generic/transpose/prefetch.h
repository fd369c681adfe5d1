/* Prefetches a list of lines in the order of their memory, a share at a time. */
#ifndef BRISK_TRANSPOSE_PREFETCH_H
#define BRISK_TRANSPOSE_PREFETCH_H

#include "kernel/transpose.h"

typedef struct {
    line_list lines;
    ptrdiff_t count, bytes, done, credit;
} prefetcher;

INLINE void prefetch_line(const char *line, ptrdiff_t bytes) {
    for (const char *at = line - (uintptr_t)line % CACHE_LINE; at < line + bytes; at += CACHE_LINE)
        prefetch_to_l2(at);
}

INLINE void prefetch_share(prefetcher *p, ptrdiff_t shares) {
    for (p->credit += p->lines.base ? p->count : 0; p->credit > 0; p->credit -= shares)
        prefetch_line(p->lines.base + p->lines.offsets[p->done++], p->bytes);
}

#endif
