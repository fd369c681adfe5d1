/* briskblas tune: times each large route of ours against the fallback, in each type and class of size. */
#include "driver/gemm/shortcuts.h"
#include "driver/threads/threads.h"
#include "driver/wisdom/wisdom.h"
#include "tools/command.h"
#include "tools/trials.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Each trial gets about so many turns on each side. */
    ROUNDS = 2,
    /* How long idle threads may spin after a call: ours, and the fallback's. */
    OUR_SPIN_MICROSECONDS = 2000,
    THEIR_SPIN_MICROSECONDS = 100000,
    /* If one call of the fallback takes this many turns, the next class would overrun the time too far. */
    SLOW_TURNS = 3,
};

typedef struct {
    void *handle;
    const char *pattern; /* of its names, with %c for the type and %s for the routine */
    bool is_wide;
} library;

enum { THEIRS, OURS };

typedef struct {
    library sides[2];
    library_grade grade;
    trial_operands operands;
    int threads, steps, steps_done;
    int64_t turn; /* nanoseconds */
} workbench;

static void *function_in(const library *l, tuned_route route, element_type type) {
    char name[32];
    snprintf(name, sizeof name, l->pattern, letter_of_type(type), routine_of(route, type));
    return l->handle ? dlsym(l->handle, name) : NULL;
}

/* The least time of a call, over one turn. */
static int64_t time_turn(const workbench *w, int side, element_type type, const trial *t) {
    void *const function = function_in(&w->sides[side], t->route, type);
    int64_t least = INT64_MAX;
    const bool is_wide = w->sides[side].is_wide;
    for (int64_t end = 0, now = -1; now < end;) {
        if (end == 0 || is_of_lapack(t->route))
            prepare_operands(&w->operands, is_wide, type, t);
        const int64_t start = brisk_nanoseconds();
        call_trial(function, is_wide, &w->operands, type, t);
        now = brisk_nanoseconds();
        end = end ? end : start + w->turn;
        least = now - start < least ? now - start : least;
    }
    return least;
}

/* Times the trials on one side and then on the other, so that idle threads are rarely waited for. Returns how
   many it had time for. */
static int time_trials(const workbench *w, element_type type, const trial *trials, int count,
                       int64_t least[][2]) {
    const int64_t deadline = brisk_nanoseconds() + (2 * ROUNDS - 1) * w->turn * count;
    for (int round = 0; round == 0 || brisk_nanoseconds() < deadline; round++) {
        for (int side = THEIRS; side <= OURS; side++) {
            for (int i = 0; i < count; i++) {
                const int64_t time = time_turn(w, side, type, &trials[i]);
                least[i][side] = round == 0 || time < least[i][side] ? time : least[i][side];
                if (round == 0 && side == THEIRS && time > SLOW_TURNS * w->turn && i + 1 < count &&
                    trials[i + 1].size_class > trials[i].size_class)
                    count = i + 1;
            }
            if (w->threads > 1)
                usleep((useconds_t)smaller(count * w->turn / 1000,
                                           side == OURS ? OUR_SPIN_MICROSECONDS : THEIR_SPIN_MICROSECONDS));
        }
    }
    return count;
}

/* A terminal gets a bar, and a log gets a line for each quarter. */
static void show_progress(int done, int steps) {
    static const char bar[] = "########################################";
    const int width = sizeof bar - 1;
    const bool is_terminal = isatty(STDERR_FILENO);
    if (is_terminal || done % (steps / 4) == 0)
        fprintf(stderr, "%s[%-*.*s] %3d%%%s", is_terminal ? "\r" : "", width, width * done / steps, bar,
                100 * done / steps, is_terminal && done < steps ? "" : "\n");
}

static void save(void) {
    if (brisk_wisdom_save(NULL) != BRISK_OK)
        stop(EXIT_OWN_ERROR, "%s", brisk_last_error());
}

/* A class is ours if it is faster over all its trials, and far behind in none. One without trials follows the
   class below. The verdicts are saved at once, beside those of earlier runs, so an interruption loses none.
 */
static void measure_route(workbench *w, element_type type, tuned_route route) {
    const double far_behind = 0.85;
    const tuned_case c = {type, route, w->grade, w->threads};
    trial trials[MOST_TRIALS];
    int64_t least[MOST_TRIALS][2];
    const int count = list_trials(route, trials);
    const bool has_rival = function_in(&w->sides[THEIRS], route, type);
    const int timed = has_rival ? time_trials(w, type, trials, count, least) : 0;
    tuning found = brisk_recall_tuning(c);
    bool is_ours = false;
    for (int size = 0, i = 0; size < SIZE_CLASSES && (i < timed || timed == count); size++) {
        for (double product = 1, worst = 1; i < timed && trials[i].size_class == size; i++) {
            const double ratio = (double)least[i][THEIRS] / (double)least[i][OURS];
            product *= ratio;
            worst = ratio < worst ? ratio : worst;
            is_ours = product >= 1 && worst >= far_behind;
        }
        found.known |= 1U << size;
        found.wins = (found.wins & ~(1U << size)) | (unsigned)is_ours << size;
    }
    if (!brisk_remember_tuning(c, found))
        stop(EXIT_OWN_ERROR, "there is no room for more wisdom");
    save();
    for (int i = 0; i < count; i++)
        show_progress(++w->steps_done, w->steps);
}

static void print_heading(tuned_route route) {
    printf("%-14s", route < TUNED_GEMV ? "multiply-adds" : "elements");
    for (int size = 0; size < SIZE_CLASSES - 1; size++)
        printf(" to 2^%-4d", class_exponent(route, size));
    puts(" more");
}

static void print_verdicts(const workbench *w) {
    for (tuned_route route = 0; route < TUNED_COUNT; route++) {
        if (route == TUNED_SKINNY || route == TUNED_GEMV)
            print_heading(route);
        for (element_type type = 0; type < TYPE_COUNT; type++) {
            const tuning found = brisk_recall_tuning((tuned_case){type, route, w->grade, w->threads});
            printf("%c%-5s%-8s", letter_of_type(type), routine_of(route, type),
                   route <= TUNED_PACKED ? brisk_tuned_names[route] : "");
            for (int size = 0; size < SIZE_CLASSES; size++)
                printf(size < SIZE_CLASSES - 1 ? " %-9s" : " %s\n", !(found.known >> size & 1) ? "untimed"
                                                                    : found.wins >> size & 1   ? "ours"
                                                                                               : "fallback");
        }
    }
}

/* The BLAS that BRISK_FALLBACK names may be a wheel's, or have 64-bit integers. */
static void find_rival(workbench *w) {
    static const char *const patterns[FAMILY_COUNT] = {"%c%s_", "scipy_%c%s_", "scipy_%c%s_64_"};
    const char *path = brisk_settings()->fallback_path;
    Dl_info usual;
    brisk_gemm_prepare();
    if (!*path && dladdr(usual_fallback(TYPE_D).function, &usual))
        path = usual.dli_fname;
    void *handle = *path ? dlopen(path, RTLD_LAZY) : NULL, *gemm = NULL;
    for (name_family family = 0; family < FAMILY_COUNT && !gemm; family++) {
        w->sides[THEIRS] =
            (library){handle && !dlsym(handle, "brisk_version") ? handle : NULL, patterns[family], false};
        gemm = function_in(&w->sides[THEIRS], TUNED_PACKED, TYPE_D);
        w->grade = brisk_grade_of(gemm, family);
        w->sides[THEIRS].is_wide = family == WIDE_WHEEL_NAMES || brisk_width_of(gemm, false) == WIDTH_64;
    }
    if (!gemm || w->grade == GRADE_PLAIN)
        stop(EXIT_OWN_ERROR,
             "there is no optimised BLAS to measure against: name your programs' in BRISK_FALLBACK");
}

/* Our side is the library itself, with nothing to forward to. A wheel's names have 32-bit integers whatever
   else is loaded. */
static void open_ours(workbench *w) {
    setenv("BRISK_FALLBACK", "none", 1);
    unsetenv("BRISK_VERBOSE");
    w->sides[OURS] = (library){dlopen(library_path(), RTLD_NOW), "scipy_%c%s_", false};
    if (!w->sides[OURS].handle)
        stop(EXIT_OWN_ERROR, "%s", dlerror());
}

int tune(const options *o) {
    unsetenv("BRISK_ROUTE");
    unsetenv("BRISK_DISABLE");
    workbench w = {0};
    for (tuned_route route = 0; route < TUNED_COUNT; route++)
        w.steps += TYPE_COUNT * list_trials(route, (trial[MOST_TRIALS]){0});
    w.turn = 1 + (int64_t)(o->seconds * 1e9 / (w.steps * (2 * ROUNDS + 1)));
    find_rival(&w);
    open_ours(&w);
    save(); /* a file that cannot be written should not cost a minute */
    w.threads = brisk_thread_limit();
    w.operands = allocate_operands();
    fprintf(stderr, "Measuring for %d thread%s. Keep the machine idle.\n", w.threads,
            w.threads > 1 ? "s" : "");
    show_progress(0, w.steps);
    for (tuned_route route = 0; route < TUNED_COUNT; route++)
        for (element_type type = 0; type < TYPE_COUNT; type++)
            measure_route(&w, type, route);
    print_verdicts(&w);
    char *path = brisk_wisdom_default_path();
    printf("Saved in %s\n", path);
    free(path), free(w.operands.a), free(w.operands.b), free(w.operands.c), free(w.operands.pivots);
    return EXIT_SUCCESS;
}
