#include "timing.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ALIGNMENT = 64 };
/* A turn is long enough to hide the clock, and short enough to fall between a neighbour's bursts. */
static const double SHORTEST_TURN = 1e-4;

const char *library_names[MAX_LIBRARIES];
int library_count;
static void *handles[MAX_LIBRARIES];
static int thread_count;

/* A library's part in one case. */
typedef struct {
    void *function;
    long calls;
    double best_seconds;
} contestant;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static void open_library(const char *name, const char *path) {
    if (library_count == MAX_LIBRARIES)
        stop("too many libraries", path);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        stop("cannot load a library", dlerror());
    library_names[library_count] = name;
    handles[library_count++] = handle;
    const char *(*isa)(void) = (const char *(*)(void))dlsym(handle, "brisk_isa");
    const char *(*config)(void) = (const char *(*)(void))dlsym(handle, "openblas_get_config");
    fprintf(stderr, "%s: %s\n", name, isa ? isa() : config ? config() : path);
}

void open_libraries(char **others, int count, int threads) {
    static const char *const limits[] = {"BRISK_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS",
                                         "MKL_NUM_THREADS", "BLIS_NUM_THREADS"};
    char number[16];
    thread_count = threads;
    snprintf(number, sizeof number, "%d", threads);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        setenv(limits[i], number, 1);
    open_library("briskblas", BRISKBLAS_PATH);
    if (count == 0)
        open_library("openblas", "libopenblas.so.0");
    for (int i = 0; i < count; i++) {
        char *path = others[i];
        const char *name = strsep(&path, "=");
        open_library(name, path ? path : name);
    }
}

static double real_at(const bench_case *c, const void *array, size_t i) {
    return is_double(c->type) ? ((const double *)array)[i] : ((const float *)array)[i];
}

static void set_real(const bench_case *c, void *array, size_t i, int value) {
    if (is_double(c->type))
        ((double *)array)[i] = value;
    else
        ((float *)array)[i] = (float)value;
}

/* Small integers, so that every library must give exactly the same result. */
static void fill(const bench_case *c, char *array, size_t length) {
    enum { PERIOD = 4093 }; /* a prime, which no usual leading dimension shares */
    const size_t bytes = length * element_bytes(c->type), first = length < PERIOD ? length : PERIOD;
    unsigned state = (unsigned)length;
    for (size_t i = 0; i < first << is_complex(c->type); i++) {
        state = state * 1103515245U + 12345U;
        set_real(c, array, i, (int)(state >> 16) % 5 - 2);
    }
    for (size_t done = first * element_bytes(c->type); done < bytes; done *= 2)
        memcpy(array + done, array, done < bytes - done ? done : bytes - done);
}

static void *new_operand(const bench_case *c, size_t length) {
    char *memory =
        aligned_alloc(ALIGNMENT, ((length * element_bytes(c->type) + c->offset) / ALIGNMENT + 1) * ALIGNMENT);
    if (!memory)
        stop("cannot allocate an operand", strerror(errno));
    fill(c, memory + c->offset, length);
    return memory + c->offset;
}

typedef struct {
    double sum, size; /* of the weighted elements, and of their magnitudes */
} checksum;

static checksum checksum_of(const bench_case *c) {
    const int parts = 1 + is_complex(c->type);
    const bench_matrix out = c->output.ld ? c->output : (bench_matrix){c->lengths[2], 1, c->lengths[2]};
    checksum all = {0, 0};
    for (size_t j = 0; j < out.cols; j++) {
        for (size_t i = j * out.ld * parts; i < (j * out.ld + out.rows) * parts; i++) {
            const double term = (double)(int)(i % 251 + 1) * real_at(c, c->c, i);
            all.sum += term;
            all.size += fabs(term);
        }
    }
    return all;
}

/* Products and copies of small integers are exact, and solutions are not. */
static bool agree(const bench_case *c, checksum x, checksum y) {
    return fabs(x.sum - y.sum) <= (!c->restores ? 0 : is_double(c->type) ? 1e-13 : 1e-5) * x.size;
}

static void reset_output(const bench_case *c) {
    if (c->restores)
        memcpy(c->c, c->first_c, c->lengths[2] * element_bytes(c->type));
    else
        fill(c, c->c, c->lengths[2]);
}

/* Finds each library's routine, and requires the same result of all. */
static void bind_libraries(contestant *all, const bench_case *c) {
    char symbol[64];
    checksum expected = {0, -1};
    char *earlier = NULL; /* the result of the library before, for a kind that judges by itself */
    snprintf(symbol, sizeof symbol, c->kind->symbol, c->type);
    for (int i = 0; i < library_count; i++) {
        all[i] = (contestant){c->kind->bind && i > 0 ? NULL : dlsym(handles[i], symbol), 1, INFINITY};
        if (!all[i].function)
            continue;
        reset_output(c);
        c->kind->run(c, all[i].function, 1);
        const checksum found = checksum_of(c);
        if (expected.size != -1 &&
            !(c->kind->agrees ? c->kind->agrees(c, earlier) : agree(c, expected, found)))
            stop("the libraries give different results", c->text);
        expected = found;
        const size_t bytes = c->lengths[2] * element_bytes(c->type);
        if (c->kind->agrees && !earlier && !(earlier = malloc(bytes + 1)))
            stop("cannot allocate an operand", "out of memory");
        if (c->kind->agrees)
            memcpy(earlier, c->c, bytes);
    }
    free(earlier);
}

static double time_calls(const bench_case *c, void *function, long calls) {
    const long in_a_row = c->restores ? 1 : calls;
    double taken = 0;
    for (; calls > 0; calls -= in_a_row) {
        if (c->restores)
            reset_output(c);
        const double start = now();
        c->kind->run(c, function, in_a_row);
        taken += now() - start;
    }
    return taken;
}

static void take_turn(contestant *l, const bench_case *c, double length) {
    for (const double end = now() + length;;) {
        const double taken = time_calls(c, l->function, l->calls);
        if (taken < SHORTEST_TURN)
            l->calls *= 2;
        else
            l->best_seconds = fmin(l->best_seconds, taken / (double)l->calls);
        if (now() >= end && isfinite(l->best_seconds))
            return;
    }
}

static void measure(contestant *all, const bench_case *c, double seconds_each) {
    /* Threaded libraries spin after a call, so they take few, long turns with a rest between. */
    const int rounds = thread_count > 1 ? 3 : 50;
    const double end = now() + seconds_each * library_count;
    for (int round = 0; round < rounds && (round < 3 || now() < end); round++) {
        for (contestant *l = all; l < all + library_count; l++) {
            if (l->function)
                take_turn(l, c, seconds_each / rounds);
            if (thread_count > 1)
                usleep(250000);
        }
    }
}

timings time_case(bench_case c, double seconds_each) {
    contestant all[MAX_LIBRARIES] = {{0}};
    timings found = {{0}};
    c.threads = thread_count;
    c.a = new_operand(&c, c.lengths[0]);
    c.b = new_operand(&c, c.lengths[1]);
    c.c = new_operand(&c, c.lengths[2]);
    c.first_c = new_operand(&c, c.restores ? c.lengths[2] : 0);
    if (c.kind->arrange)
        c.kind->arrange(&c);
    if (c.restores)
        memcpy(c.first_c, c.c, c.lengths[2] * element_bytes(c.type));
    if (c.kind->bind) {
        c.kind->bind(&c, handles[0]);
        if (!c.plan)
            stop("cannot make a plan", c.text);
    }
    bind_libraries(all, &c);
    measure(all, &c, seconds_each);
    if (c.kind->bind)
        c.kind->bind(&c, NULL);
    free((char *)c.a - c.offset), free((char *)c.b - c.offset);
    free((char *)c.c - c.offset), free((char *)c.first_c - c.offset);
    for (int i = 0; i < library_count; i++)
        found.seconds[i] = all[i].best_seconds;
    return found;
}

double speed_ratio(const timings *t) {
    double best_other = INFINITY;
    for (int i = 1; i < library_count; i++)
        best_other = fmin(best_other, t->seconds[i]);
    return best_other / t->seconds[0];
}
