/* briskblas compare */
#include "kernel/ticks.h"
#include "tools/command.h"
#include "tools/launch.h"
#include "tools/replay.h"
#include "tools/report.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without --runs. Fewer would say little of the spread, and more or longer would try a user's patience. */
enum { FEWEST_PAIRS = 3, MOST_PAIRS = 20, ENOUGH_SECONDS = 20 };

typedef enum { WITHOUT, WITH, SIDES } side;
static const char *const SIDE_NAMES[SIDES] = {"without", "with"};

typedef struct {
    char **program, **environments[SIDES];
    replay streams;
    bool was_interrupted;
    int pairs;
    double seconds[SIDES][MOST_RUNS];
} comparison;

/* The strings of an environment are never freed. */
static char **copy_of_environment(void) {
    size_t count = 1;
    while (environ[count - 1])
        count++;
    char **const copy = calloc(count, sizeof *copy);
    if (!copy)
        stop(EXIT_OWN_ERROR, "out of memory");
    return memcpy(copy, environ, count * sizeof *copy);
}

/* A program may load the library by itself. It then forwards everything, to the program's own BLAS. */
static void make_environments(comparison *c) {
    char **const given = copy_of_environment();
    setenv("BRISK_DISABLE", "1", 1);
    unsetenv("BRISK_FALLBACK");
    c->environments[WITHOUT] = copy_of_environment();
    environ = given;
    preload();
    c->environments[WITH] = copy_of_environment();
}

/* One line that is rewritten on a terminal, and elsewhere a line each time. */
static void show_progress(const char *text) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s", text);
    else if (*text)
        fprintf(stderr, "%s\n", text);
}

static int run_once(comparison *c, char **environment, double *seconds) {
    launch l = {.program = c->program, .environment = environment};
    begin_replay(&c->streams, l.streams);
    const int64_t start = brisk_nanoseconds();
    const int status = run_to_the_end(&l);
    *seconds = 1e-9 * (double)(brisk_nanoseconds() - start);
    end_replay(&c->streams);
    c->was_interrupted = l.stop_signal;
    return l.stop_signal ? W_EXITCODE(0, l.stop_signal) : status;
}

static void tell_of_failure(const comparison *c, side s, int status) {
    show_progress("");
    print_last_errors(&c->streams, stderr);
    fprintf(stderr, "briskblas: %s failed %s BriskBLAS: ", c->program[0], SIDE_NAMES[s]);
    if (WIFSIGNALED(status))
        fprintf(stderr, "it was ended by a signal (%s).\n", strsignal(WTERMSIG(status)));
    else
        fprintf(stderr, "its exit status was %d.\n", WEXITSTATUS(status));
    fputs("briskblas: Its standard output was dropped; `briskblas run` shows that.\n", stderr);
}

/* The first run is not timed. It warms the system's caches, counts the calls, and finds whose they would be.
 */
static int observe_first_run(comparison *c, observation *run) {
    tally *const table = make_table();
    table->lists_rivals = true;
    unsetenv("BRISK_FALLBACK");
    *run = (observation){.table = table, .program = c->program[0]};
    show_progress("briskblas: a first run, to count the calls");
    double seconds;
    const int status = run_once(c, environ, &seconds);
    if (status == 0 || c->was_interrupted)
        return status;
    tell_of_failure(c, WITH, status);
    fprintf(stderr, "briskblas: %s\n",
            run_once(c, c->environments[WITHOUT], &seconds) == 0
                ? "It succeeds without BriskBLAS. `briskblas verify` can tell whether a result differs."
                : "It fails without BriskBLAS too.");
    return status;
}

static double mean_seconds(const comparison *c, side s) {
    double sum = 0;
    for (int i = 0; i < c->pairs; i++)
        sum += log(c->seconds[s][i]);
    return exp(sum / c->pairs);
}

static double speed_up(const comparison *c) { return mean_seconds(c, WITHOUT) / mean_seconds(c, WITH); }

/* Student's t for 95%, on both sides. The formula is within 0.5% beyond the table. */
static double student(int freedom) {
    static const double FEW[] = {12.706, 4.303, 3.182, 2.776, 2.571};
    return freedom > 0 && freedom <= (int)COUNT_OF(FEW) ? FEW[freedom - 1] : 1.96 + 2.37 / (freedom - 1.15);
}

/* The factor within which the true speed-up lies, from the pairs' ratios. Slow drifts cancel in those. */
static double uncertainty(const comparison *c) {
    const double mean = log(speed_up(c));
    double squares = 0;
    for (int i = 0; i < c->pairs; i++)
        squares += pow(log(c->seconds[WITHOUT][i] / c->seconds[WITH][i]) - mean, 2);
    return exp(student(c->pairs - 1) * sqrt(squares / (c->pairs - 1) / c->pairs));
}

/* The sides take turns at going first. */
static int time_pairs(comparison *c, int runs) {
    const int64_t deadline = brisk_nanoseconds() + ENOUGH_SECONDS * (int64_t)1e9;
    for (; c->pairs < (runs ? runs : MOST_PAIRS); c->pairs++) {
        if (!runs && c->pairs >= FEWEST_PAIRS && brisk_nanoseconds() > deadline)
            break;
        char text[80];
        const int length = snprintf(text, sizeof text, "briskblas: pair %d of %s%d", c->pairs + 1,
                                    runs ? "" : "at most ", runs ? runs : MOST_PAIRS);
        if (c->pairs > 0)
            snprintf(text + length, sizeof text - (size_t)length, "; %.2f times as fast so far", speed_up(c));
        show_progress(text);
        for (int turn = 0; turn < SIDES; turn++) {
            const side s = (side)((turn + c->pairs) % SIDES);
            const int status = run_once(c, c->environments[s], &c->seconds[s][c->pairs]);
            if (status != 0 && !c->was_interrupted) {
                tell_of_failure(c, s, status);
                fputs("briskblas: The first run succeeded; perhaps the program cannot run twice.\n", stderr);
            }
            if (status != 0)
                return status;
        }
    }
    return 0;
}

static void print_times(const comparison *c, side s) {
    double least = INFINITY, most = 0;
    for (int i = 0; i < c->pairs; i++)
        least = fmin(least, c->seconds[s][i]), most = fmax(most, c->seconds[s][i]);
    printf("%-10s %.4g s, from %.4g to %.4g in %d runs\n", SIDE_NAMES[s], mean_seconds(c, s), least, most,
           c->pairs);
}

static void print_rivals(const rival_list *rivals) {
    if (!rivals->keys[0])
        puts("rival      none was found, so both kinds of run may have used BriskBLAS");
    for (int i = 0; i < MOST_RIVALS && rivals->keys[i]; i++) {
        rival r = rivals->each[i]; /* which lay in the program's memory */
        r.path[sizeof r.path - 1] = r.build[sizeof r.build - 1] = r.kernels[sizeof r.kernels - 1] = '\0';
        char path[PATH_MAX];
        printf("rival      %s\n", realpath(r.path, path) ? path : r.path);
        print_rival(&r);
    }
}

static const char *verdict_on(double low, double high) {
    if (high < 1)
        return "The program is slower with BriskBLAS. `briskblas profile` lists its calls.";

    return low > 1
               ? "The program is faster with BriskBLAS."
               : "The difference is within the noise. More --runs, or a quieter machine, would tell more.";
}

static void print_report(const comparison *c, const summary *s) {
    const double ratio = speed_up(c), low = ratio / uncertainty(c), high = ratio * uncertainty(c);
    printf("speed-up   %.2f, and from %.2f to %.2f with 95%% confidence\n           %s\n", ratio, low, high,
           verdict_on(low, high));
    if (s->forwarded == s->total.calls)
        puts("           Every call was forwarded, as under BRISK_DISABLE=1, so there was nothing to gain.");
    print_times(c, WITHOUT);
    print_times(c, WITH);
    printf("calls      %" PRId64 " reached BriskBLAS, on its %s kernels, and it forwarded %" PRId64 "\n",
           s->total.calls, brisk_isa(), s->forwarded);
    print_rivals(&s->run->table->rivals);
}

int compare_program(const options *o) {
    static comparison c;
    c.program = o->program;
    make_environments(&c);
    c.streams = open_replay();
    observation run;
    int status = observe_first_run(&c, &run);
    const summary *const s = summarise(&run);
    if (status == 0 && s->total.calls > 0)
        status = time_pairs(&c, o->runs);
    show_progress("");
    if (status == 0 && s->total.calls == 0) {
        begin_report(stderr, s, false);
        return EXIT_NOTHING_COMPARED;
    }
    if (status == 0 || (c.was_interrupted && c.pairs > 1))
        print_report(&c, s);
    return fflush(stdout) == 0 ? pass_on(status) : EXIT_OWN_ERROR;
}
