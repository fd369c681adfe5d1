/* One case of the benchmark, and the kinds of routine that a case can name. */
#ifndef BENCH_H
#define BENCH_H

#include "bench/row_call.h"

#include <stdbool.h>
#include <stddef.h>

enum { MAX_SIZES = 32, MAX_FLAGS = 4, CASE_BYTES = 256 };

typedef struct bench_kind bench_kind;

/* Column-major, in elements. */
typedef struct {
    size_t rows, cols, ld;
} bench_matrix;

/* Parsed from "dgemm:NT:35x9x20:beta=1". */
typedef struct {
    const char *text;
    const bench_kind *kind;
    char type;     /* s, d, c or z */
    char form[96]; /* "NT" */
    int sizes[MAX_SIZES], size_count;
    int alpha, beta, inc, unit, pad, ld, offset, count, effort, stride, groups, algorithm, whole, spikes;
    /* Set by the kind's prepare function. */
    size_t lengths[3];   /* of the two inputs and the output, in elements */
    double work;         /* flops, or bytes moved */
    bench_matrix output; /* the part of it that the libraries must agree on, if not all */
    bool restores; /* a run destroys its problem, which is put back before the next, outside the timing */
    /* Only for a row's kind. In bytes: where each array starts in its buffer, and how far on the next
     * problem's is. */
    row_call call;
    ptrdiff_t starts[MOST_ARGUMENTS], strides[MOST_ARGUMENTS];
    /* Set by the benchmark. */
    void *a, *b, *c;
    void *first_c; /* what c is restored from */
    int threads;
    void *plan; /* made by the kind's bind function */
} bench_case;

/* What a BLAS routine's cases look like. The sweep draws from it. */
typedef struct {
    const char *types;            /* NULL for a kind whose cases have another form */
    const char *flags[MAX_FLAGS]; /* the letters that each may be; a repeated one is drawn more often */
    int size_count;
    int largest_size; /* if the sweep's own limit is too large */
    bool has_alpha, has_beta, has_increments, has_diagonal;
    bool is_only_by_name; /* a sweep of all routines leaves it out, since some OpenBLAS releases fail on it */
} bench_signature;

struct bench_kind {
    const char *name;   /* as it follows the type in a case */
    const char *symbol; /* with %c for the type */
    const char *unit;
    bool (*prepare)(bench_case *c); /* false if the form or the sizes make no sense */
    /* Optional: makes c->plan from BriskBLAS, which then runs alone; with a NULL library destroys it. */
    void (*bind)(bench_case *c, void *library);
    /* Optional: comes after the operands have been filled with small integers, and may change them. */
    void (*arrange)(bench_case *c);
    void (*run)(const bench_case *c, void *function, long calls);
    /* Whether the output agrees with another library's copy of it. NULL if their checksums must. */
    bool (*agrees)(const bench_case *c, char *other);
    bench_signature signature;
    const registered_row *row; /* or NULL */
};

/* One for each row, then the others. The last has no name. */
const bench_kind *all_kinds(void);
bench_kind kind_of_row(const registered_row *r);

/* False if the text is not a case. The case points to the text. */
bool read_case(bench_case *c, const char *text);
int whole_number(const char *text, int least);
_Noreturn void stop(const char *problem, const char *subject);

extern const bench_kind gemm_batch_kind, tensor_kind, plan_kind, conv_kind;

static inline bool is_complex(char type) { return type == 'c' || type == 'z'; }
static inline bool is_double(char type) { return type == 'd' || type == 'z'; }
static inline size_t element_bytes(char type) { return (size_t)4 << (is_complex(type) + is_double(type)); }

/* Whether a row's argument is a letter of the form. */
static inline bool is_in_form(argument_kind kind) {
    return is_flag(kind) && kind != KIND_CBLAS_LAYOUT && kind != KIND_LAYOUT && kind != KIND_DIAG;
}

static inline int leading(const bench_case *c, int rows) {
    return (c->ld ? (rows + c->ld - 1) / c->ld * c->ld : rows) + c->pad;
}

/* Expands CALL(scalar type, alpha, beta) for the case's element type. */
#define FOR_TYPE(CALL)                                                                                       \
    do {                                                                                                     \
        const float single[] = {(float)c->alpha, 0, (float)c->beta, 0};                                      \
        const double twice[] = {c->alpha, 0, c->beta, 0};                                                    \
        if (c->type == 's')                                                                                  \
            CALL(float, single[0], single[2]);                                                               \
        else if (c->type == 'd')                                                                             \
            CALL(double, twice[0], twice[2]);                                                                \
        else if (c->type == 'c')                                                                             \
            CALL(const void *, single, single + 2);                                                          \
        else                                                                                                 \
            CALL(const void *, twice, twice + 2);                                                            \
    } while (0)

#endif
