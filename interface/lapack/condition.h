/* What gecon, pocon and trcon share, once their files have defined problem_of. The second workspace holds
   integers for a real matrix, and else reals. */

/* An empty matrix is perfect, and one whose norm is given as 0 is singular. */
INLINE ptrdiff_t info_of_trivial(const call *g) {
    const char *const norm = problem_of(g).norm;
    if (LIKELY(g->n > 0 && (!norm || real_at(norm) != 0)))
        return DECLINED;
    *(unaligned_real *)g->rcond = g->n == 0;
    return 0;
}

#define EARLY_INFO info_of_trivial
#define IF_SMALL brisk_small_condition
#define DRIVER brisk_run_condition
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const condition_problem p = problem_of(g);
    return brisk_judge_condition(p.factors, p.norm, &all[AT_rcond], &all[AT_info]);
}
