/* Copies contiguous lines: with a transposition's arithmetic, or with streaming stores. */
#include "kernel/generic/transpose/change.h"

typedef struct {
    vec_change change;
    int adds;
    vec_factor beta;
} vec_combination;

INLINE vec combined(const vec_combination *how, vec from, vec to) {
    from = changed(&how->change, from);
    return how->adds == BETA_ZERO  ? from
           : how->adds == BETA_ONE ? from + to
                                   : vec_scale_add(to, how->beta, from);
}

INLINE vec combined_at(const vec_combination *how, const char *from, const char *to) {
    return combined(how, vec_load(from), how->adds == BETA_ZERO ? vec_zero() : vec_load(to));
}

INLINE void combine_short(const vec_combination *how, const char *from, char *to, ptrdiff_t bytes) {
    if (bytes >= PART_LEAST_BYTES) {
        const vec_part part = vec_part_of(bytes / REAL_BYTES);
        const vec old = how->adds == BETA_ZERO ? vec_zero() : vec_load_part(to, part);
        vec_store_part(to, part, combined(how, vec_load_part(from, part), old));
        return;
    }
    for (ptrdiff_t at = 0; at < bytes; at += ELEMENT_BYTES) {
        const vec result = combined(how, vec_splat_element(from + at),
                                    how->adds == BETA_ZERO ? vec_zero() : vec_splat_element(to + at));
        memcpy(to + at, &result, ELEMENT_BYTES);
    }
}

INLINE void prefetch_if(const char *line, ptrdiff_t at) {
    if (line)
        prefetch_to_l2(line + at);
}

/* The first and last vectors overlap the aligned ones between, so they are computed first and stored last. */
INLINE void combine_long(const vec_combination *how, const char *from, char *to, ptrdiff_t bytes,
                         const char *next_from, const char *next_to) {
    const ptrdiff_t last = bytes - VECTOR_BYTES;
    const vec head = combined_at(how, from, to), tail = combined_at(how, from + last, to + last);
    ptrdiff_t at = VECTOR_BYTES - (ptrdiff_t)((uintptr_t)to % VECTOR_BYTES) / ELEMENT_BYTES * ELEMENT_BYTES;
    for (; at < last; at += VECTOR_BYTES) {
        prefetch_if(next_from, at);
        prefetch_if(next_to, at);
        vec_store(to + at, combined_at(how, from + at, to + at));
    }
    vec_store(to, head);
    vec_store(to + last, tail);
}

INLINE char *line_to(const line_copy *l, ptrdiff_t i) {
    return l->to + (l->to_offsets ? l->to_offsets[i] : i * l->to_step);
}

INLINE const char *next_line_to(const line_copy *l, ptrdiff_t i) {
    return l->next_to ? l->next_to + (l->to_offsets ? l->next_to_offsets[i] : i * l->to_step) : NULL;
}

INLINE const char *next_line_from(const line_copy *l, ptrdiff_t i) {
    return l->next_from ? l->next_from + i * l->from_step : NULL;
}

INLINE void combine_lines(const line_copy *lines, const combination *terms, bool scales, int adds) {
    const line_copy l = *lines; /* which the stores cannot alias */
    const vec_combination how = {vec_change_of(scales ? CHANGE_SCALE : CHANGE_SIGNS, terms), adds,
                                 vec_factor_of(&terms->beta)};
    for (ptrdiff_t i = 0; i < l.count; i++) {
        const char *from = l.from + i * l.from_step, *next_from = next_line_from(&l, i),
                   *next_to = next_line_to(&l, i);
        prefetch_if(next_from, 0);
        prefetch_if(next_from, l.bytes - 1);
        prefetch_if(next_to, 0);
        prefetch_if(next_to, l.bytes - 1);
        if (l.bytes >= VECTOR_BYTES)
            combine_long(&how, from, line_to(&l, i), l.bytes, next_from, next_to);
        else
            combine_short(&how, from, line_to(&l, i), l.bytes);
    }
}

void KERNEL(transpose_combine)(const line_copy *lines, const combination *how) {
    UNROLL
    for (int adds = BETA_ZERO; adds <= BETA_OTHER; adds++) {
        if (adds == (int)how->adds && how->scales)
            combine_lines(lines, how, true, adds);
        else if (adds == (int)how->adds)
            combine_lines(lines, how, false, adds);
    }
}

INLINE ptrdiff_t to_boundary(const char *p) { return (ptrdiff_t)(-(uintptr_t)p % CACHE_LINE); }

void KERNEL(transpose_stream)(const line_copy *lines, stream_window window) {
    const line_copy l = *lines;
    for (ptrdiff_t i = 0; i < l.count; i++) {
        const char *from = l.from + i * l.from_step, *next_from = next_line_from(&l, i);
        char *to = line_to(&l, i);
        const ptrdiff_t end = l.bytes + smaller(window.spare, to_boundary(to + l.bytes));
        ptrdiff_t at = smaller(to_boundary(to), end);
        if (at > 0 && !window.skips_head)
            memcpy(to, from, (size_t)at);
        prefetch_if(next_from, 0);
        for (; at + CACHE_LINE <= end; at += CACHE_LINE) {
            prefetch_if(next_from, at + CACHE_LINE - 1);
            UNROLL
            for (ptrdiff_t v = 0; v < CACHE_LINE; v += VECTOR_BYTES)
                vec_stream(to + at + v, vec_load(from + at + v));
        }
        if (at < end) {
            prefetch_if(next_from, end - 1);
            memcpy(to + at, from + at, (size_t)(end - at));
        }
    }
}
