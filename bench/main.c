/* Times BriskBLAS beside any other BLAS, in interleaved turns on the same data. */
#include "bench.h"

#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
    "usage: briskblas-bench [OPTION]... CASE...\n"
    "Times BriskBLAS beside other libraries, and prints each one's best rate.\n\n"
    "  --lib [NAME=]PATH  another library; may be repeated (default: libopenblas.so.0)\n"
    "  --seconds S        time for each library on each case (default: 0.1)\n"
    "  --threads N        threads for every library (default: 1)\n"
    "  --csv              print CSV instead of a table\n\n"
    "A case is ROUTINE:FORM:SIZES[:NAME=NUMBER]..., in any of the types s, d, c and z:\n"
    "  dgemm:NN:16  zgemm:TN:35x9x20:beta=1  sgemm_batch:NN:4:count=10000\n"
    "  dgemv:T:30x20  ssyrk:LN:16x40  dtrsm:LUT:16x4 (real types only)\n"
    "  somatcopy:T:300x200  dimatcopy:T:2048  stensor:2,0,1:56x56x64:beta=1\n"
    "  splan:2,0,1:56x56x64:effort=1 (0 estimates, 1 measures, 2 is patient)\n"
    "  sconv:nhwc:64x56x128x3:stride=2:groups=4:algorithm=1 (channels, size, filters, kernel)\n"
    "  sconv:nchw:64x56x64x3:whole=1:spikes=4 (integer weights; 1e20 in every fourth row and column)\n"
    "  beta=N, count=N, pad=N (added to leading dimensions), ld=N (their least), offset=BYTES "
    "(misalignment)\n"
    "The shell can make a sweep: dgemm:NN:{2..128}\n";

static const bench_kind *const kinds[] = {&gemm_kind,   &gemm_batch_kind, &omatcopy_kind, &imatcopy_kind,
                                          &tensor_kind, &plan_kind,       &conv_kind,     &gemv_kind,
                                          &syrk_kind,   &trsm_kind};

enum { MAX_LIBRARIES = 8, ALIGNMENT = 64 };
/* A turn is long enough to hide the clock, and short enough to fall between a neighbour's bursts. */
static const double SHORTEST_TURN = 1e-4;

typedef struct {
    const char *name;
    void *handle, *function;
    long calls;
    double best_seconds;
} library;

static library libraries[MAX_LIBRARIES];
static int library_count, threads = 1;
static double seconds_each = 0.1;
static bool prints_csv;

static _Noreturn void stop(const char *problem, const char *subject) {
    fprintf(stderr, "briskblas-bench: %s: %s\n", problem, subject);
    exit(2);
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static int whole_number(const char *text, int least) {
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > INT_MAX / 2)
        stop("not a suitable number", text);
    return (int)value;
}

static void open_library(const char *name, const char *path) {
    if (library_count == MAX_LIBRARIES)
        stop("too many libraries", path);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        stop("cannot load a library", dlerror());
    libraries[library_count++] = (library){.name = name, .handle = handle};
    const char *(*isa)(void) = (const char *(*)(void))dlsym(handle, "brisk_isa");
    const char *(*config)(void) = (const char *(*)(void))dlsym(handle, "openblas_get_config");
    fprintf(stderr, "%s: %s\n", name, isa ? isa() : config ? config() : path);
}

static void read_option(bench_case *c, char *option) {
    const struct {
        const char *name;
        int *value, least;
    } options[] = {{"beta", &c->beta, -9},    {"pad", &c->pad, 0},       {"ld", &c->ld, 0},
                   {"offset", &c->offset, 0}, {"count", &c->count, 1},   {"effort", &c->effort, 0},
                   {"stride", &c->stride, 1}, {"groups", &c->groups, 1}, {"algorithm", &c->algorithm, 0},
                   {"whole", &c->whole, 0},   {"spikes", &c->spikes, 0}};
    const char *name = strsep(&option, "=");
    for (size_t i = 0; option && i < sizeof options / sizeof *options; i++) {
        if (strcmp(name, options[i].name) == 0) {
            *options[i].value = whole_number(option, options[i].least);
            return;
        }
    }
    stop("unknown option in a case", name);
}

static const bench_kind *read_case(bench_case *c, const char *text) {
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", text);
    const char *routine = strsep(&rest, ":"), *form = strsep(&rest, ":");
    char *sizes = strsep(&rest, ":");
    if (!sizes || !*routine || !strchr("sdcz", *routine))
        stop("not a case (see --help)", text);
    *c = (bench_case){.type = *routine, .count = 1, .stride = 1, .groups = 1, .threads = threads};
    snprintf(c->form, sizeof c->form, "%s", form);
    while (sizes && c->size_count < MAX_SIZES)
        c->sizes[c->size_count++] = whole_number(strsep(&sizes, "x"), 1);
    while (rest)
        read_option(c, strsep(&rest, ":"));
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        if (strcmp(routine + 1, kinds[i]->name) == 0 && kinds[i]->prepare(c))
            return kinds[i];
    stop("not a case (see --help)", text);
}

/* Small integers, so that every library must give exactly the same result. */
static void fill(const bench_case *c, void *array, size_t length) {
    unsigned state = (unsigned)length;
    for (size_t i = 0; i < length << is_complex(c->type); i++) {
        state = state * 1103515245U + 12345U;
        const int value = (int)(state >> 16) % 5 - 2;
        if (is_double(c->type))
            ((double *)array)[i] = value;
        else
            ((float *)array)[i] = (float)value;
    }
}

static void *new_operand(const bench_case *c, size_t length) {
    char *memory =
        aligned_alloc(ALIGNMENT, ((length * element_bytes(c->type) + c->offset) / ALIGNMENT + 1) * ALIGNMENT);
    if (!memory)
        stop("cannot allocate an operand", strerror(errno));
    fill(c, memory + c->offset, length);
    return memory + c->offset;
}

static double checksum(const bench_case *c) {
    double sum = 0;
    for (size_t i = 0; i < c->lengths[2] << is_complex(c->type); i++)
        sum += (double)(i % 251 + 1) * (is_double(c->type) ? ((double *)c->c)[i] : ((float *)c->c)[i]);
    return sum;
}

/* Finds each library's routine, and requires the same result of all. */
static void bind_libraries(const bench_case *c, const bench_kind *kind) {
    char symbol[64];
    double expected = NAN;
    snprintf(symbol, sizeof symbol, kind->symbol, c->type);
    for (library *l = libraries; l < libraries + library_count; l++) {
        *l = (library){l->name, l->handle, dlsym(l->handle, symbol), 1, INFINITY};
        if (kind->bind && l != libraries)
            l->function = NULL;
        if (!l->function)
            continue;
        fill(c, c->c, c->lengths[2]);
        kind->run(c, l->function, 1);
        if (!isnan(expected) && checksum(c) != expected)
            stop("a library gives a different result", l->name);
        expected = checksum(c);
    }
}

static void take_turn(library *l, const bench_case *c, const bench_kind *kind, double length) {
    for (const double end = now() + length;;) {
        const double start = now();
        kind->run(c, l->function, l->calls);
        const double taken = now() - start;
        if (taken < SHORTEST_TURN)
            l->calls *= 2;
        else
            l->best_seconds = fmin(l->best_seconds, taken / (double)l->calls);
        if (now() >= end && isfinite(l->best_seconds))
            return;
    }
}

static void measure(const bench_case *c, const bench_kind *kind) {
    /* Threaded libraries spin after a call, so they take few, long turns with a rest between. */
    const int rounds = threads > 1 ? 3 : 50;
    const double end = now() + seconds_each * library_count;
    for (int round = 0; round < rounds && (round < 3 || now() < end); round++) {
        for (library *l = libraries; l < libraries + library_count; l++) {
            if (l->function)
                take_turn(l, c, kind, seconds_each / rounds);
            if (threads > 1)
                usleep(250000);
        }
    }
}

/* Returns our rate over the best of the others. */
static double print_row(const char *text, const bench_case *c, const bench_kind *kind) {
    double best_other = INFINITY;
    printf(!prints_csv ? "%-40s %-8s" : strchr(text, ',') ? "\"%s\",%s" : "%s,%s", text, kind->unit);
    for (int i = 0; i < library_count; i++) {
        if (libraries[i].function)
            printf(prints_csv ? ",%.3f" : " %11.2f", c->work / libraries[i].best_seconds * 1e-9);
        else
            printf(prints_csv ? ",%s" : " %11s", prints_csv ? "" : "-");
        if (i > 0)
            best_other = fmin(best_other, libraries[i].best_seconds);
    }
    const double ratio = best_other / libraries[0].best_seconds;
    if (isfinite(ratio))
        printf(prints_csv ? ",%.3f\n" : " %7.2f\n", ratio);
    else
        puts(prints_csv ? "," : "       -");
    fflush(stdout);
    return ratio;
}

static double run_case(const char *text) {
    bench_case c;
    const bench_kind *kind = read_case(&c, text);
    c.a = new_operand(&c, c.lengths[0]);
    c.b = new_operand(&c, c.lengths[1]);
    c.c = new_operand(&c, c.lengths[2]);
    for (size_t i = 0; c.identity_size && i < c.lengths[0]; i++) {
        const bool is_diagonal = i % (size_t)(c.identity_size + 1) == 0;
        if (c.type == 's')
            ((float *)c.a)[i] = is_diagonal;
        else
            ((double *)c.a)[i] = is_diagonal;
    }
    if (kind->bind) {
        kind->bind(&c, libraries[0].handle);
        if (!c.plan)
            stop("cannot make a plan", text);
    }
    bind_libraries(&c, kind);
    measure(&c, kind);
    if (kind->bind)
        kind->bind(&c, NULL);
    free((char *)c.a - c.offset), free((char *)c.b - c.offset), free((char *)c.c - c.offset);
    return print_row(text, &c, kind);
}

static void open_libraries(char **others, int count) {
    static const char *const limits[] = {"BRISK_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS",
                                         "MKL_NUM_THREADS", "BLIS_NUM_THREADS"};
    char number[16];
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

int main(int argc, char **argv) {
    static const struct option options[] = {
        {"lib", required_argument, NULL, 'l'},     {"seconds", required_argument, NULL, 's'},
        {"threads", required_argument, NULL, 't'}, {"csv", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0}};
    char *others[MAX_LIBRARIES];
    int other_count = 0;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'l' && other_count < MAX_LIBRARIES)
            others[other_count++] = optarg;
        else if (option == 's')
            seconds_each = strtod(optarg, NULL);
        else if (option == 't')
            threads = whole_number(optarg, 1);
        else if (option == 'c')
            prints_csv = true;
        else
            return fputs(usage, option == 'h' ? stdout : stderr), option == 'h' ? 0 : 2;
    }
    if (optind == argc || !(seconds_each > 0))
        return fputs(usage, stderr), 2;
    open_libraries(others, other_count);

    printf(prints_csv ? "%s,%s" : "%-40s %-8s", "case", "unit");
    for (int i = 0; i < library_count; i++)
        printf(prints_csv ? ",%s" : " %11s", libraries[i].name);
    puts(prints_csv ? ",ratio" : "   ratio");
    double log_sum = 0, worst = INFINITY;
    int compared = 0;
    for (int i = optind; i < argc; i++) {
        const double ratio = run_case(argv[i]);
        if (isfinite(ratio)) {
            log_sum += log(ratio);
            worst = fmin(worst, ratio);
            compared++;
        }
    }
    if (compared > 1 && !prints_csv)
        printf("ratio to the best other library: geometric mean %.2f, worst %.2f\n", exp(log_sum / compared),
               worst);
    return 0;
}
