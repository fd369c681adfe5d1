/* Rotations of neighbouring columns. An iteration finds them in scalars, and lists them in an agenda. When
   that is full, each strip of rows takes the whole list while it is in L1, and a sweep carries one column
   along in registers. A complex matrix is rotated as a real one with twice the rows. */
#ifndef BRISK_GENERIC_ROTATIONS_H
#define BRISK_GENERIC_ROTATIONS_H

#include "kernel/element.h"
#include "kernel/generic/routines.h"

/* The columns x and y become c x + s y and c y - s x, where a sweep comes to y after x. */
typedef struct {
    real c, s;
} rotation;

/* A sweep from column `first` to `last` is followed by its rotations. */
typedef struct {
    enum { SWEEP, EXCHANGE_COLUMNS, NEGATE_COLUMN } kind;
    int first, last, unused;
} task;

typedef struct agenda {
    char *start, *next, *end;
    void (*carry_out)(struct agenda *); /* which also empties it */
    const matrix_view *targets;
    int target_count;
    char *strip; /* room for one; NULL if the targets are padded copies */
} agenda;

INTERNAL void KERNEL(carry_out)(agenda *a);

/* Takes waiting_bytes from the room, or for targets that are not padded copies, rotation_bytes. */
INLINE agenda agenda_for(const matrix_view *targets, int count, bool are_padded, char **room) {
    char *const start = *room, *const end = start + waiting_bytes(targets->cols);
    *room = are_padded ? end : start + rotation_bytes(targets->cols);
    return (agenda){start, start, end, KERNEL(carry_out), targets, count, are_padded ? NULL : end};
}

/* Returns where the rotations of a sweep belong. */
INLINE rotation *add_task(agenda *a, unsigned kind, ptrdiff_t first, ptrdiff_t last) {
    const ptrdiff_t rotations = kind == SWEEP ? larger(last - first, first - last) : 0,
                    bytes = (ptrdiff_t)sizeof(task) + rotations * (ptrdiff_t)sizeof(rotation);
    if (!LIKELY(a->end - a->next >= bytes))
        a->carry_out(a);
    task *const t = (task *)(void *)a->next;
    *t = (task){kind, (int)first, (int)last, 0};
    a->next += kind == EXCHANGE_COLUMNS && first == last ? 0 : bytes;
    return (rotation *)(void *)(t + 1);
}

/* ---- The iterations, which exist for real types. They take moderate entries, and return LAPACK's info. Each
   leaves the last of its tasks in the agendas ---- */

/* iteration.h says what a quick one is. One without vectors always is. */
INTERNAL ptrdiff_t REAL_KERNEL(iterate_tridiagonal)(const diagonals *t, agenda *vectors, bool is_quick,
                                                    bool is_complex);

typedef struct {
    agenda *left, *right; /* both NULL, or neither */
    bool is_lower, is_quick;
    bool is_for_gesdd; /* which orders equal values otherwise, and gives a matrix of order 1 its sign on the
                          left */
} svd_options;

INTERNAL ptrdiff_t REAL_KERNEL(iterate_bidiagonal)(const diagonals *b, const svd_options *o);

/* Carries out the tasks on a matrix of two columns where it lies, since so few would not repay a copy. */
INTERNAL void REAL_KERNEL(turn_pair)(const agenda *a, const matrix_view *target, int parts);

/* Of both diagonals together. */
INTERNAL bool REAL_KERNEL(are_moderate_diagonals)(const diagonals *t);

#endif
