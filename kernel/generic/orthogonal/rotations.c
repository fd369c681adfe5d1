#include "kernel/generic/orthogonal/rotations.h"

#include "kernel/generic/orthogonal/padded.h"

enum { MOST_VECTORS = 4 };

INLINE const rotation *sweep(const rotation *r, char *x, const char *last, ptrdiff_t step, int vectors) {
    vec carried[MOST_VECTORS];
    UNROLL
    for (int i = 0; i < vectors; i++)
        carried[i] = vec_load(x + i * VECTOR_BYTES);
    do {
        const vec c = vec_splat(r->c), s = vec_splat(r->s);
        UNROLL
        for (int i = 0; i < vectors; i++) {
            const vec y = in_register(vec_load(x + step + i * VECTOR_BYTES));
            vec_store(x + i * VECTOR_BYTES, vec_fma(c, carried[i], s * y));
            carried[i] = vec_fma(-s, carried[i], c * y);
        }
        r++;
    } while ((x += step) != last);
    UNROLL
    for (int i = 0; i < vectors; i++)
        vec_store(x + i * VECTOR_BYTES, carried[i]);
    return r;
}

INLINE void turn_strip(const agenda *a, char *strip, ptrdiff_t step, int vectors) {
    for (const task *t = (const task *)(void *)a->start, *const end = (const task *)(void *)a->next;
         t < end;) {
        char *const x = strip + t->first * step, *const y = strip + t->last * step;
        if (t->kind == SWEEP) {
            t = (const void *)sweep((const void *)(t + 1), x, y, t->first < t->last ? step : -step, vectors);
            continue;
        }
        const vec signs = t->kind == NEGATE_COLUMN ? vec_splat(-0.0F) : vec_zero();
        UNROLL
        for (int i = 0; i < vectors; i++) {
            const vec first = vec_load(x + i * VECTOR_BYTES);
            vec_store(x + i * VECTOR_BYTES, vec_load(y + i * VECTOR_BYTES));
            vec_store(y + i * VECTOR_BYTES, vec_flip(first, signs));
        }
        t++;
    }
}

static void turn_padded(const agenda *a, char *x, ptrdiff_t rows, ptrdiff_t step) {
    ptrdiff_t left = whole_vectors(rows) / VECTOR_BYTES;
    for (; left >= MOST_VECTORS; left -= MOST_VECTORS, x += MOST_VECTORS * VECTOR_BYTES)
        turn_strip(a, x, step, MOST_VECTORS);
    if (left == 3)
        turn_strip(a, x, step, 3);
    else if (left == 2)
        turn_strip(a, x, step, 2);
    else if (left == 1)
        turn_strip(a, x, step, 1);
}

/* Only the columns that the tasks name are copied. */
static void turn_through_strips(const agenda *a, const matrix_view *target) {
    enum { STRIP_ROWS = STRIP_BYTES / ELEMENT_BYTES };
    ptrdiff_t first = target->cols, end = 0;
    for (const task *t = (const task *)(void *)a->start; (const char *)t < a->next;) {
        const ptrdiff_t low = smaller(t->first, t->last), high = larger(t->first, t->last);
        first = smaller(first, low);
        end = larger(end, high + 1);
        t = (const void *)((const rotation *)(const void *)(t + 1) + (t->kind == SWEEP ? high - low : 0));
    }
    for (ptrdiff_t i = 0; i < target->rows && first < end; i += STRIP_ROWS) {
        const matrix_view part =
            submatrix_of(*target, i, first, smaller(target->rows - i, STRIP_ROWS), end - first);
        const padded whole = take((char *[]){a->strip}, part.rows, end),
                     strip = columns_of(&whole, first, end);
        KERNEL(load_padded)(&strip, &part, 0);
        turn_padded(a, whole.data, whole.rows, whole.step);
        KERNEL(store_padded)(&part, &strip, 0);
    }
}

void KERNEL(carry_out)(agenda *a) {
    for (const matrix_view *target = a->targets; target < a->targets + a->target_count; target++) {
        if (a->strip && target->cols == 2)
            REAL_KERNEL(turn_pair)(a, target, PARTS);
        else if (a->strip)
            turn_through_strips(a, target);
        else
            turn_padded(a, target->data, target->rows, target->across);
    }
    a->next = a->start;
}
