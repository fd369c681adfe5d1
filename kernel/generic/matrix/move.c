/* The toolkit's host kernels that only move elements. Compiled once. */
#include "kernel/matrix.h"

#include <string.h>

/* Filling copies from the start of its output, which stays in L1 up to here. */
enum { FILL_PIECE_BYTES = 4096 };

/* A single element moves without a call. */
INLINE void move_line(char *to, const char *from, ptrdiff_t bytes) {
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 16)
        memcpy(to, from, 16);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, (size_t)bytes);
}

void brisk_fill_elements(char *to, ptrdiff_t count, ptrdiff_t bytes, const any_element *element) {
    const ptrdiff_t total = count * bytes;
    if ((element->words[0] | element->words[1] | element->words[2] | element->words[3]) == 0) {
        memset(to, 0, (size_t)total);
        return;
    }
    move_line(to, (const char *)element, bytes);
    for (ptrdiff_t done = bytes, piece; done < total; done += piece) {
        piece = smaller(smaller(done, FILL_PIECE_BYTES), total - done);
        memcpy(to + done, to, (size_t)piece);
    }
}

void brisk_copy_lines(const copy_job *job) {
    const copy_job j = *job;
    for (ptrdiff_t i = 0; i < j.count; i++)
        move_line(j.to + i * j.to_step, j.from + i * j.from_step, j.bytes);
}

ptrdiff_t brisk_gather_lines(const gather_job *job) {
    const gather_job j = *job;
    for (ptrdiff_t i = 0; i < j.count; i++) {
        if ((uint64_t)j.indices[i] >= (uint64_t)j.limit)
            return i;
        move_line(j.to + i * j.bytes, j.from + j.indices[i] * j.bytes, j.bytes);
    }
    return j.count;
}

/* A lane's place follows from the lanes before it: those in the set come first. */
#define BEFORE(set, lane) __builtin_popcount((set) & ((1 << (lane)) - 1))
#define PLACE(set, lane) ((set) >> (lane)&1 ? BEFORE(set, lane) : BEFORE(set, 8) + (lane)-BEFORE(set, lane))
#define NIBBLE(set, lane) ((lane) << 4 * PLACE(set, lane))
#define ORDER(s)                                                                                             \
    (NIBBLE(s, 1) | NIBBLE(s, 2) | NIBBLE(s, 3) | NIBBLE(s, 4) | NIBBLE(s, 5) | NIBBLE(s, 6) | NIBBLE(s, 7))
#define FOUR_ORDERS(s) ORDER(s), ORDER(s + 1), ORDER(s + 2), ORDER(s + 3)
#define SIXTEEN_ORDERS(s) FOUR_ORDERS(s), FOUR_ORDERS(s + 4), FOUR_ORDERS(s + 8), FOUR_ORDERS(s + 12)
#define QUARTER(s) SIXTEEN_ORDERS(s), SIXTEEN_ORDERS(s + 16), SIXTEEN_ORDERS(s + 32), SIXTEEN_ORDERS(s + 48)

const int32_t brisk_front_orders[256] = {QUARTER(0), QUARTER(64), QUARTER(128), QUARTER(192)};
