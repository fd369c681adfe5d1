/* briskblas tune: times our skinny and packed routes against the fallback, in each type and class of size. */
#include "driver/forwarding/tuned.h"
#include "driver/gemm/own_product.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"
#include "driver/wisdom/wisdom.h"
#include "tools/command.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    route_id route;
    int size_class;
    int m, n, k;
    bool turns_a;
} trial;

/* By route and class. One without trials would need too much memory, and follows the class below. */
static const trial trials[] = {
    {ROUTE_SKINNY, 0, 256, 16, 256, false},   {ROUTE_SKINNY, 0, 360, 360, 8, false},
    {ROUTE_SKINNY, 0, 32, 32, 1000, true},    {ROUTE_SKINNY, 1, 720, 16, 720, false},
    {ROUTE_SKINNY, 1, 1000, 1000, 8, false},  {ROUTE_SKINNY, 1, 32, 32, 8000, true},
    {ROUTE_SKINNY, 2, 2000, 16, 2000, false}, {ROUTE_SKINNY, 2, 2000, 2000, 8, false},
    {ROUTE_SKINNY, 2, 32, 32, 64000, true},   {ROUTE_PACKED, 0, 160, 110, 100, false},
    {ROUTE_PACKED, 1, 200, 200, 200, true},   {ROUTE_PACKED, 2, 400, 400, 400, false},
    {ROUTE_PACKED, 3, 800, 800, 800, true},   {ROUTE_PACKED, 4, 1300, 1300, 1300, false},
};

enum { MOST_ELEMENTS = 2000 * 2000, ROUNDS = 4, STEPS = TYPE_COUNT * (int)COUNT_OF(trials) };

enum {
    /* How long idle threads may spin after a call: ours, and the fallback's. */
    OUR_SPIN_MICROSECONDS = 2000,
    THEIR_SPIN_MICROSECONDS = 100000,
    /* If one call on each side takes this many turns, the next class would overrun the time too far. */
    SLOW_TURNS = 8,
};

typedef struct {
    void *their_gemm[TYPE_COUNT];
    bool is_wide;
    library_grade grade;
    char *a, *b, *c;
    int threads, steps_done;
    int64_t turn; /* nanoseconds */
} workbench;

static void multiply(const workbench *w, element_type type, const trial *t, bool is_ours) {
    const private_factor a = {w->a, t->turns_a ? t->k : t->m, t->turns_a ? 'T' : 'N'}, b = {w->b, t->k, 'N'};
    const private_product product = {type, t->m, t->n, t->k, a, b, w->c, t->m};
    const gemm_problem problem = describe_product(&product);
    if (is_ours)
        brisk_gemm(type, &problem, NULL);
    else
        call_fortran_gemm(w->their_gemm[type], w->is_wide, &product);
}

/* The fallback's best time over ours. It is slow if a larger class would take too long to try. */
static double speed_ratio(const workbench *w, element_type type, const trial *t, bool *is_slow) {
    int64_t least[2] = {INT64_MAX, INT64_MAX};
    const int64_t deadline = brisk_nanoseconds() + 2 * ROUNDS * w->turn;
    for (int turn = 0; turn < 2 || turn % 2 || brisk_nanoseconds() < deadline; turn++) {
        int64_t start = brisk_nanoseconds();
        for (const int64_t end = start + w->turn; start < end;) {
            multiply(w, type, t, turn % 2);
            const int64_t now = brisk_nanoseconds();
            least[turn % 2] = now - start < least[turn % 2] ? now - start : least[turn % 2];
            start = now;
        }
        const int spin = turn % 2 ? OUR_SPIN_MICROSECONDS : THEIR_SPIN_MICROSECONDS;
        if (w->threads > 1)
            usleep((useconds_t)smaller(w->turn / 1000, spin));
    }
    *is_slow = least[0] + least[1] > SLOW_TURNS * w->turn;
    return (double)least[0] / (double)least[1];
}

/* A terminal gets a bar, and a log gets a line for each quarter. */
static void show_progress(int done) {
    static const char bar[] = "########################################";
    const int width = sizeof bar - 1;
    const bool is_terminal = isatty(STDERR_FILENO);
    if (is_terminal || done % (STEPS / 4) == 0)
        fprintf(stderr, "%s[%-*.*s] %3d%%%s", is_terminal ? "\r" : "", width, width * done / STEPS, bar,
                100 * done / STEPS, is_terminal && done < STEPS ? "" : "\n");
}

static void save(void) {
    if (brisk_wisdom_save(NULL) != BRISK_OK)
        stop(EXIT_OWN_ERROR, "%s", brisk_last_error());
}

/* Each verdict is saved at once, beside those of earlier runs, so an interruption loses none. */
static void keep_verdict(tuned_case c, int size, bool is_ours) {
    const tuning old = brisk_recall_tuning(c);
    const unsigned bit = 1U << size;
    if (!brisk_remember_tuning(c, (tuning){old.known | bit, (old.wins & ~bit) | (is_ours ? bit : 0)}))
        stop(EXIT_OWN_ERROR, "there is no room for more wisdom");
    save();
}

/* A class is ours if it is faster over all its trials, and far behind in none. */
static tuning measure_route(workbench *w, element_type type, route_id route) {
    const double far_behind = 0.85;
    const tuned_case c = {type, route, w->grade, w->threads};
    bool is_ours = false, is_slow = false;
    for (int size = 0; size < SIZE_CLASSES; size++) {
        const bool skips = is_slow;
        double product = 1, worst = 1;
        for (const trial *t = trials; t < trials + COUNT_OF(trials); t++) {
            if (t->route != route || t->size_class != size)
                continue;
            if (!skips) {
                const double ratio = speed_ratio(w, type, t, &is_slow);
                product *= ratio;
                worst = ratio < worst ? ratio : worst;
                is_ours = product >= 1 && worst >= far_behind;
            }
            show_progress(++w->steps_done);
        }
        if (!skips)
            keep_verdict(c, size, is_ours);
    }
    return brisk_recall_tuning(c);
}

static void print_verdicts(tuning found[TYPE_COUNT][2]) {
    printf("%-14s %-9s %-9s %-9s %-9s %s\n", "multiply-adds", "to 2^21", "to 2^24", "to 2^27", "to 2^30",
           "more");
    for (int row = 0; row < 2 * TYPE_COUNT; row++) {
        printf("%cgemm %-8s", letter_of_type(row / 2), row % 2 ? "packed" : "skinny");
        for (int size = 0; size < SIZE_CLASSES; size++)
            printf(size < SIZE_CLASSES - 1 ? " %-9s" : " %s\n",
                   !(found[row / 2][row % 2].known >> size & 1) ? "untimed"
                   : found[row / 2][row % 2].wins >> size & 1   ? "ours"
                                                                : "fallback");
    }
}

static char *new_operand(void) {
    const ptrdiff_t bytes = MOST_ELEMENTS * bytes_of(TYPE_Z);
    char *operand = brisk_allocate_large(bytes);
    if (!operand)
        stop(EXIT_OWN_ERROR, "out of memory");
    return memset(operand, 0x3f, (size_t)bytes); /* an ordinary number in any type */
}

/* The BLAS that BRISK_FALLBACK names may be a wheel's, or have 64-bit integers. */
static void find_rival(workbench *w) {
    static const char *const patterns[FAMILY_COUNT] = {"%cgemm_", "scipy_%cgemm_", "scipy_%cgemm_64_"};
    const char *path = brisk_settings()->fallback_path;
    void *named = *path ? dlopen(path, RTLD_LAZY) : NULL;
    brisk_gemm_prepare();
    for (name_family family = 0; family < FAMILY_COUNT && !w->their_gemm[TYPE_D]; family++) {
        for (element_type type = 0; type < TYPE_COUNT; type++) {
            char name[32];
            snprintf(name, sizeof name, patterns[family], letter_of_type(type));
            w->their_gemm[type] = !*path                                    ? usual_fallback(type).function
                                  : named && !dlsym(named, "brisk_version") ? dlsym(named, name)
                                                                            : NULL;
        }
        w->grade = brisk_grade_of(w->their_gemm[TYPE_D], family);
        w->is_wide = family == WIDE_WHEEL_NAMES || brisk_width_of(w->their_gemm[TYPE_D], false) == WIDTH_64;
    }
}

int tune(const options *o) {
    unsetenv("BRISK_ROUTE");
    unsetenv("BRISK_DISABLE");
    workbench w = {.turn = 1 + (int64_t)(o->seconds * 1e9 / (STEPS * 2 * ROUNDS))};
    find_rival(&w);
    for (element_type type = 0; type < TYPE_COUNT; type++) {
        if (w.grade == GRADE_PLAIN || !w.their_gemm[type])
            stop(EXIT_OWN_ERROR,
                 "there is no optimised BLAS to measure against: name your programs' in BRISK_FALLBACK");
    }
    save(); /* a file that cannot be written should not cost a minute */
    w.threads = brisk_thread_limit();
    w.a = new_operand(), w.b = new_operand(), w.c = new_operand();
    fprintf(stderr, "Measuring for %d thread%s. Keep the machine idle.\n", w.threads,
            w.threads > 1 ? "s" : "");
    show_progress(0);
    tuning found[TYPE_COUNT][2];
    for (element_type type = 0; type < TYPE_COUNT; type++)
        for (route_id route = ROUTE_SKINNY; route <= ROUTE_PACKED; route++)
            found[type][route - ROUTE_SKINNY] = measure_route(&w, type, route);
    print_verdicts(found);
    char *path = brisk_wisdom_default_path();
    printf("Saved in %s\n", path);
    free(path), free(w.a), free(w.b), free(w.c);
    return EXIT_SUCCESS;
}
