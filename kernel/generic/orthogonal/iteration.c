/* Built for: real types, in few registers. */
#include "kernel/generic/orthogonal/iteration.h"

#include "kernel/generic/orthogonal/padded.h"

turn KERNEL(find_faint_turn)(real f, real g) {
    if (g == 0)
        return (turn){{1, 0}, f};
    if (f == 0)
        return (turn){{0, with_sign_of(1, g)}, real_magnitude(g)};
    const real unit = greater(greater(real_magnitude(f), real_magnitude(g)), REAL_LIMIT(MIN));
    f /= unit;
    g /= unit;
    const turn scaled = turn_of_length(f, g, root_of(f * f + g * g));
    return (turn){scaled.by, scaled.r * unit};
}

INLINE void exchange_values(real *d, ptrdiff_t i, ptrdiff_t j, agenda *const *vectors) {
    const real kept = d[i];
    d[i] = d[j];
    d[j] = kept;
    for (; *vectors; vectors++)
        add_task(*vectors, EXCHANGE_COLUMNS, i, j);
}

/* An integer in the order of the values, so that a choice between two needs no branch. */
INLINE real_bits key_of(real x) {
    real_bits bits;
    memcpy(&bits, &x, sizeof bits);
    return bits < 0 ? -(real_bits)((real_unsigned)bits << 1 >> 1) : bits;
}

void KERNEL(select_to_front)(real *d, ptrdiff_t n, real sign, agenda *const *vectors) {
    for (ptrdiff_t front = 0; front < n - 1; front++) {
        ptrdiff_t chosen = front;
        real_bits least = key_of(sign * d[front]);
        for (ptrdiff_t i = front + 1; i < n; i++) {
            const real_bits key = key_of(sign * d[i]);
            chosen = key < least ? i : chosen;
            least = key < least ? key : least;
        }
        exchange_values(d, front, chosen, vectors);
    }
}

void KERNEL(select_to_back)(real *d, ptrdiff_t n, agenda *const *vectors) {
    for (ptrdiff_t back = n - 1; back > 0; back--) {
        ptrdiff_t chosen = back;
        real_bits least = key_of(d[back]);
        for (ptrdiff_t i = back - 1; i >= 0; i--) {
            const real_bits key = key_of(d[i]);
            chosen = key < least ? i : chosen;
            least = key < least ? key : least;
        }
        exchange_values(d, chosen, back, vectors);
    }
}

void KERNEL(turn_pair)(const agenda *a, const matrix_view *target, int parts) {
    for (const task *t = (const task *)(void *)a->start; (const char *)t < a->next;) {
        const rotation *const r = (const rotation *)(const void *)(t + 1);
        for (ptrdiff_t i = 0; i < target->rows; i++) {
            unaligned_real *const x = (unaligned_real *)address_in(*target, i, t->first),
                                  *const y = (unaligned_real *)address_in(*target, i, t->last);
            for (int part = 0; part < parts; part++) {
                const real of_x = x[part], of_y = y[part];
                x[part] = t->kind == SWEEP ? r->c * of_x + r->s * of_y : of_y;
                y[part] = t->kind == SWEEP           ? r->c * of_y - r->s * of_x
                          : t->kind == NEGATE_COLUMN ? -of_x
                                                     : of_x;
            }
        }
        t = (const void *)(r + (t->kind == SWEEP));
    }
}

bool KERNEL(are_moderate_diagonals)(const diagonals *t) {
    real_unsigned largest = 0;
    for (ptrdiff_t i = 0; i < 2 * t->n - 1; i++) {
        const real_unsigned size =
            size_bits(real_at(i < t->n ? t->d + i * REAL_BYTES : t->e + (i - t->n) * REAL_BYTES));
        largest = size > largest ? size : largest;
    }
    return is_moderate(magnitude_of_bits(largest));
}
