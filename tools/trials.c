#include "tools/trials.h"

#include "driver/runtime/scratch.h"
#include "kernel/factor.h"
#include "tools/command.h"

#include <string.h>

/* `arguments` has a letter for each one after the flags: m, n or k for that size, and 1 for the integer; s
   for a scalar of 1; A, B or C for an array; a for A's leading dimension; P for pivots or another vector, and
   T or U for further ones; w for the length of a workspace; and i for info or another single output. A is the
   routine's first matrix, or at level 2 its only one. */
typedef struct {
    const char *real_name, *complex_name;
    const char *arguments;
    const char *forms[2]; /* the flags of its trials */
} signature;

static const signature signatures[TUNED_COUNT] = {
    [TUNED_SKINNY] = {"gemm", "gemm", "mnksAaBksCm", {0}},
    [TUNED_PACKED] = {"gemm", "gemm", "mnksAaBksCm", {0}},
    [TUNED_SYRK] = {"syrk", "herk", "nksAasCn", {"LN"}},
    [TUNED_SYR2K] = {"syr2k", "her2k", "nksAaBasCn", {"UN"}},
    [TUNED_TRMM] = {"trmm", "trmm", "mnsAaCm", {"LUNN", "RLTN"}},
    [TUNED_TRSM] = {"trsm", "trsm", "mnsAaCm", {"LLNN", "RLTN"}},
    [TUNED_GETRF] = {"getrf", "getrf", "mnAaPi", {""}},
    [TUNED_POTRF] = {"potrf", "potrf", "nAai", {"L", "U"}},
    [TUNED_GETRS] = {"getrs", "getrs", "nkAaPCmi", {"N"}},
    [TUNED_GETRI] = {"getri", "getri", "nAaPCwi", {""}},
    [TUNED_GEQRF] = {"geqrf", "geqrf", "mnAaBCwi", {""}},
    [TUNED_SYTRD] = {"sytrd", "hetrd", "nAaBPTCwi", {"L"}},
    [TUNED_GEBRD] = {"gebrd", "gebrd", "mnAaBPTUCwi", {""}},
    [TUNED_GEMV] = {"gemv", "gemv", "mnsAaB1sC1", {"N", "T"}},
    [TUNED_GER] = {"ger", "gerc", "mnsB1C1Aa", {""}},
    [TUNED_GECON] = {"gecon", "gecon", "nAasiBCi", {"O"}},
    [TUNED_SYMV] = {"symv", "hemv", "nsAaB1sC1", {"L"}},
    [TUNED_SYR] = {"syr", "her", "nsB1Aa", {"U"}},
    [TUNED_SYR2] = {"syr2", "her2", "nsB1C1Aa", {"L"}},
    [TUNED_TRMV] = {"trmv", "trmv", "nAaC1", {"UNN", "LTN"}},
    [TUNED_TRSV] = {"trsv", "trsv", "nAaC1", {"LNN", "UTN"}},
};

static const trial products[] = {
    {TUNED_SKINNY, 0, "NN", 256, 16, 256},   {TUNED_SKINNY, 0, "NN", 360, 360, 8},
    {TUNED_SKINNY, 0, "TN", 32, 32, 1000},   {TUNED_SKINNY, 1, "NN", 720, 16, 720},
    {TUNED_SKINNY, 1, "NN", 1000, 1000, 8},  {TUNED_SKINNY, 1, "TN", 32, 32, 8000},
    {TUNED_SKINNY, 2, "NN", 2000, 16, 2000}, {TUNED_SKINNY, 2, "NN", 2000, 2000, 8},
    {TUNED_SKINNY, 2, "TN", 32, 32, 64000},  {TUNED_PACKED, 0, "NN", 160, 110, 100},
    {TUNED_PACKED, 1, "TN", 200, 200, 200},  {TUNED_PACKED, 2, "NN", 400, 400, 400},
    {TUNED_PACKED, 3, "TN", 800, 800, 800},  {TUNED_PACKED, 4, "NN", 1300, 1300, 1300},
};

/* The order of a trial in each class. */
static const int of_level_3[SIZE_CLASSES] = {140, 260, 520, 900, 1300},
                 of_factors[SIZE_CLASSES] = {160, 310, 620, 1100, 1600},
                 of_squares[SIZE_CLASSES] = {160, 300, 600, 1200, 2000},
                 of_triangles[SIZE_CLASSES] = {220, 430, 850, 1700, 2400};
enum { MOST_ORDER = 2400, MOST_A_ELEMENTS = MOST_ORDER * MOST_ORDER, MOST_ELEMENTS = 2000 * 2000 };

int list_trials(tuned_route route, trial trials[MOST_TRIALS]) {
    int count = 0;
    for (const trial *t = products; t < products + COUNT_OF(products); t++)
        if (t->route == route)
            trials[count++] = *t;
    /* A larger reduction is never ours. */
    const int classes = route == TUNED_SYTRD || route == TUNED_GEBRD ? 2 : SIZE_CLASSES;
    for (int size = 0; size < classes; size++) {
        const int n = (route == TUNED_GETRF   ? of_factors
                       : route == TUNED_POTRF ? of_triangles
                       : route < TUNED_GEMV   ? of_level_3
                       : route < TUNED_SYMV   ? of_squares
                                              : of_triangles)[size];
        for (int form = 0; form < 2 && signatures[route].forms[form]; form++)
            trials[count++] = (trial){route, size, signatures[route].forms[form],
                                      n,     n,    route == TUNED_SYR2K || route == TUNED_GETRS ? n / 2 : n};
    }
    return count;
}

const char *routine_of(tuned_route route, element_type type) {
    return type == real_type_of(type) ? signatures[route].real_name : signatures[route].complex_name;
}

static char *allocate(ptrdiff_t elements) {
    char *operand = brisk_allocate_large(elements * bytes_of(TYPE_Z));
    if (!operand)
        stop(EXIT_OWN_ERROR, "out of memory");
    return operand;
}

trial_operands allocate_operands(void) {
    return (trial_operands){allocate(MOST_A_ELEMENTS), allocate(MOST_ELEMENTS), allocate(MOST_ELEMENTS),
                            allocate(MOST_ORDER)};
}

static int rows_of_a(const trial *t) { return t->route <= TUNED_PACKED && *t->flags == 'T' ? t->k : t->m; }

enum { ORDINARY = 0x3f }; /* in every byte, of any type */

/* Each column has one heavy entry: on the diagonal, or for getrf where it makes most steps exchange rows. */
static void prepare_system(const trial_operands *operands, bool is_wide, element_type type, const trial *t) {
    enum { STRIDE = 101 }; /* a prime that divides no order */
    const size_t element = (size_t)bytes_of(type), n = (size_t)t->n;
    const scalar heavy = real_scalar(type, 4 * (float)n);
    memset(operands->a, ORDINARY, element * n * n);
    memset(operands->c, ORDINARY, t->route == TUNED_GETRS ? element * n * t->k : 0);
    /* Reflectors would run out of work on a matrix whose other entries are all the same. */
    for (size_t i = 0; t->route >= TUNED_GEQRF && t->route <= TUNED_GEBRD && i < n * n; i++)
        memcpy(operands->a + i * element, (scalar[]){real_scalar(type, (float)(i * i % 1009))}, element);
    for (size_t j = 0; j < n; j++) {
        memcpy(operands->a + (j * n + (t->route == TUNED_GETRF ? j * STRIDE % n : j)) * element, &heavy,
               element);
        set_pivot((pivot_list){operands->pivots, is_wide}, (ptrdiff_t)j,
                  (ptrdiff_t)(j + j * STRIDE % (n - j)));
    }
}

/* A triangle of BLAS is the identity. */
void prepare_operands(const trial_operands *operands, bool is_wide, element_type type, const trial *t) {
    if (is_of_lapack(t->route)) {
        prepare_system(operands, is_wide, type, t);
        return;
    }
    const bool is_triangular = t->route == TUNED_TRMM || t->route == TUNED_TRSM || t->route >= TUNED_TRMV;
    const size_t element = (size_t)bytes_of(type), cols = t->route < TUNED_GEMV ? (size_t)t->n : 1;
    const scalar one = one_of(type);
    memset(operands->a, is_triangular ? 0 : ORDINARY, element * t->m * t->k);
    memset(operands->b, ORDINARY, element * t->k * cols);
    memset(operands->c, ORDINARY, element * t->m * cols);
    for (size_t i = 0; is_triangular && i < (size_t)t->m; i++)
        memcpy(operands->a + i * (t->m + 1) * element, &one, element);
}

/* Every argument is a pointer or the length of a flag, so one type of function with enough of them serves all
   routines. */
void call_trial(void *function, bool is_wide, const trial_operands *operands, element_type type,
                const trial *t) {
    enum { MOST = 15 };
    typedef uintptr_t word;
    word w[MOST], *next = w;
    union {
        int narrow;
        int64_t wide;
    } integers[MOST];
    const scalar one = one_of(type);
    for (const char *flag = t->flags; *flag; flag++)
        *next++ = (word)flag;
    for (const char *kind = signatures[t->route].arguments; *kind; kind++, next++) {
        const int value = *kind == 'm'   ? t->m
                          : *kind == 'n' ? t->n
                          : *kind == 'k' ? t->k
                          : *kind == 'a' ? rows_of_a(t)
                          : *kind == 'w' ? 128 * t->n
                                         : 1;
        if (is_wide)
            integers[next - w].wide = value;
        else
            integers[next - w].narrow = value;
        *next = *kind == 'A'   ? (word)operands->a
                : *kind == 'B' ? (word)operands->b
                : *kind == 'C' ? (word)operands->c
                : *kind == 'P' ? (word)operands->pivots
                : *kind == 'T' || *kind == 'U'
                    ? (word)(operands->b + (*kind - 'S') * MOST_ORDER * bytes_of(TYPE_Z))
                : *kind == 's' ? (word)&one
                               : (word)&integers[next - w];
    }
    while (next < w + MOST)
        *next++ = 1;
    ((void (*)(word, word, word, word, word, word, word, word, word, word, word, word, word, word,
               word))function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                               w[12], w[13], w[14]);
}
