/* Times candidate schedules on tensors of the real size, so that they meet the same caches and TLB. */
#include "driver/runtime/report.h"
#include "driver/transpose/choice.h"

#include <string.h>
#include <sys/mman.h>

enum {
    /* The best few are timed again, since one turn can meet a busy moment. */
    FINALISTS = 4,
    FINAL_ROUNDS = 3,
    SHORTEST_TURN_NANOSECONDS = 100000,
};

typedef struct {
    transpose_schedule schedule;
    transpose_operands operands;
    int threads;
    bool warms_up;
} workbench;

static int64_t time_choice(workbench *w, transpose_choice choice) {
    int64_t least = INT64_MAX;
    brisk_transpose_schedule(&w->schedule, choice, w->operands.how.adds != BETA_ZERO);
    if (w->warms_up)
        brisk_transpose_run(&w->schedule, &w->operands, w->threads);
    for (int64_t start = brisk_nanoseconds(), end = start + SHORTEST_TURN_NANOSECONDS; start < end;) {
        brisk_transpose_run(&w->schedule, &w->operands, w->threads);
        const int64_t now = brisk_nanoseconds();
        least = now - start < least ? now - start : least;
        start = now;
    }
    return least;
}

static int faster_than(const int64_t *times, int count, int i) {
    int faster = 0;
    for (int other = 0; other < count; other++)
        faster += times[other] < times[i] || (times[other] == times[i] && other < i);
    return faster;
}

static int search(workbench *w, const transpose_choice *candidates, int count, int64_t deadline,
                  transpose_choice *fastest) {
    int64_t times[MAX_CANDIDATES];
    int timed = 0;
    do
        times[timed] = time_choice(w, candidates[timed]);
    while (++timed < count && brisk_nanoseconds() < deadline);
    for (int turn = 0; timed > 1 && turn < FINAL_ROUNDS * timed && brisk_nanoseconds() < deadline; turn++) {
        const int i = turn % timed;
        const int64_t time =
            faster_than(times, timed, i) < FINALISTS ? time_choice(w, candidates[i]) : times[i];
        times[i] = time < times[i] ? time : times[i];
    }
    for (int i = 0; i < timed; i++)
        if (faster_than(times, timed, i) == 0)
            *fastest = candidates[i];
    return timed;
}

/* Mapped and not allocated: of a sub-tensor's span, only the pages that it touches come to exist. */
static char *map(ptrdiff_t bytes) {
    void *memory =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Writes every page of A. Until then, they would all be the kernel's one page of zeros. */
static void touch_input(const transpose_problem *p, char *a, const char *b) {
    transpose_problem back = {.type = p->type};
    transpose_schedule schedule;
    for (const axis *x = p->axes; x < p->axes + p->rank; x++)
        if (x->a_step > 0)
            brisk_transpose_add_axis(&back, (axis){x->extent, x->b_step, x->a_step});
    brisk_transpose_shape(&schedule.shape, &back);
    brisk_transpose_schedule(
        &schedule, (transpose_choice){.read_bytes = 256, .write_bytes = 256, .sweep_bytes = 4096}, false);
    brisk_transpose_run_part(&schedule, &(transpose_operands){.a = b, .b = a}, 0, 1);
}

int brisk_transpose_measure(const transpose_case *c, search_limit limit, transpose_choice *fastest) {
    const int64_t deadline = brisk_nanoseconds() + limit.nanoseconds;
    const ptrdiff_t a_bytes = brisk_transpose_span(c->problem, false),
                    b_bytes = brisk_transpose_span(c->problem, true);
    transpose_choice candidates[MAX_CANDIDATES];
    const int count = brisk_transpose_rank(c, candidates, (int)smaller(limit.candidates, MAX_CANDIDATES));
    char *a = map(a_bytes), *b = map(b_bytes);
    int timed = 0;
    if (a && b) {
        workbench w = {.schedule.shape = *c->shape,
                       .operands = {a, b, {.adds = c->accumulates ? BETA_ONE : BETA_ZERO}},
                       .threads = c->threads,
                       .warms_up = lingers_in_cache(c)};
        touch_input(c->problem, a, b);
        time_choice(&w, candidates[0]); /* makes B's pages, and starts the threads */
        timed = search(&w, candidates, count, deadline, fastest);
    }
    if (a)
        munmap(a, (size_t)a_bytes);
    if (b)
        munmap(b, (size_t)b_bytes);
    return timed;
}
