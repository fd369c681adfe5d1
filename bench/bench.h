/* One case of the benchmark, and the kinds of routine that a case can name. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_SIZES = 32 };

/* Parsed from "dgemm:NT:35x9x20:beta=1". */
typedef struct {
    char type;     /* s, d, c or z */
    char form[96]; /* "NT" */
    int sizes[MAX_SIZES], size_count;
    int beta, pad, ld, offset, count, effort, stride, groups, algorithm, whole, spikes;
    /* Set by the kind's prepare function. */
    size_t lengths[3]; /* of the two inputs and the output, in elements */
    double work;       /* flops, or bytes moved */
    int identity_size; /* makes the first input that identity, so that repeated solving changes nothing */
    /* Set by the benchmark. */
    void *a, *b, *c;
    int threads;
    void *plan; /* made by the kind's bind function */
} bench_case;

typedef struct {
    const char *name;   /* as it follows the type in a case */
    const char *symbol; /* with %c for the type */
    const char *unit;
    bool (*prepare)(bench_case *c); /* false if the form or the sizes make no sense */
    /* Optional: makes c->plan from BriskBLAS, which then runs alone; with a NULL library destroys it. */
    void (*bind)(bench_case *c, void *library);
    void (*run)(const bench_case *c, void *function, long calls);
} bench_kind;

extern const bench_kind gemm_kind, gemm_batch_kind, omatcopy_kind, imatcopy_kind, tensor_kind, plan_kind,
    conv_kind, gemv_kind, syrk_kind, trsm_kind;

static inline bool is_complex(char type) { return type == 'c' || type == 'z'; }
static inline bool is_double(char type) { return type == 'd' || type == 'z'; }
static inline size_t element_bytes(char type) { return (size_t)4 << (is_complex(type) + is_double(type)); }

/* Expands CALL(scalar type, alpha, beta) for the case's element type. */
#define FOR_TYPE(CALL)                                                                                       \
    do {                                                                                                     \
        const float single[] = {1, 0, (float)c->beta, 0};                                                    \
        const double twice[] = {1, 0, c->beta, 0};                                                           \
        if (c->type == 's')                                                                                  \
            CALL(float, 1, single[2]);                                                                       \
        else if (c->type == 'd')                                                                             \
            CALL(double, 1, twice[2]);                                                                       \
        else if (c->type == 'c')                                                                             \
            CALL(const void *, single, single + 2);                                                          \
        else                                                                                                 \
            CALL(const void *, twice, twice + 2);                                                            \
    } while (0)

#endif
