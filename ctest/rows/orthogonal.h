/* Trials of the routines that work by reflections and rotations. */
#ifndef TEST_ORTHOGONAL_H
#define TEST_ORTHOGONAL_H

#include "system.h"

#define ALL_ORTHOGONAL                                                                                       \
    "geqrf orgqr ungqr ormqr unmqr ormtr unmtr gels sytrd hetrd steqr sterf syevd heevd gebrd bdsqr gesdd"

/* Its sizes are these in turn, or as much of each as the routine takes. Its flags are random, unless `flags`
   has a letter for each. */
static inline trial draw_shaped(const routine_row *row, company c, const char *flags, int m, int n, int k) {
    trial t = draw_system_call(row, c, 1, 1);
    const int sizes[] = {m, n, k, k};
    for (int i = 0, count = 0; i < row->count; i++) {
        if (is_flag(kind_at(row, i)) && *flags) {
            const char letter = *flags++;
            t.ours.at[i].integer = letter == 'T' ? 1 : flag_of_letter(kind_at(row, i), letter);
        }
        if (kind_at(row, i) == KIND_SIZE)
            for (t.ours.at[i].integer = sizes[count++]; first_fault(t.ours) == i + 1;)
                t.ours.at[i].integer--;
    }
    draw_steps(&t.ours);
    draw_arrays(&t);
    return t;
}

/* So many rows of those columns outgrow every kernel. */
static inline int tall_rows(const routine_row *row, int cols) {
    return (5 << 19) / (cols * (int)bytes_of(row->type)) + random_between(0, 999);
}

/* Elsewhere than on x86-64, LAPACK is built to fuse its multiply-adds, so an iteration rounds otherwise than
 * ours. */
#ifdef __x86_64__
enum { ITERATES_ALIKE = true };
#else
enum { ITERATES_ALIKE = false };
#endif

/* Then, and in single precision, rounding alone flips too many signs for any one trial to be held to them. */
static inline void expect_judged_right(trial *t) {
    run_peer(t);
    const bool may_flip =
        is_single(t->ours.row->type) || (!ITERATES_ALIKE && t->ours.row->names & SIGNS_BY_ROTATIONS);
    const verdict found = judge_trial(t);
    if (!are_gaps_untouched(t))
        fail_trial(t, "a gap was written");
    if (found.kind != AGREES && !(found.kind == FLIPPED && may_flip))
        fail_trial(t, found.kind == FLIPPED ? "a flipped sign" : "a wrong result");
}

#endif
