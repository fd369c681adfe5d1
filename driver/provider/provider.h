/* Who is calling, with which integers, and whose BLAS and LAPACK they would have reached without us.
   `caller` is always the return address of the call. What is known already is answered without a lock. */
#ifndef BRISK_PROVIDER_H
#define BRISK_PROVIDER_H

#include "driver/provider/answers.h"
#include "driver/provider/library.h"

integer_width brisk_caller_width(const void *caller); /* for a call by a standard name */

/* Whether brisk_caller_width has found 32 bits. UNTIL_ANY_LOAD accepts what a load may have outdated, and is
   for routines that only read single integers: the low half of a 64-bit one has the same value. */
INLINE bool is_known_narrow(const void *caller, unsigned lifetime) {
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS;
    return atomic_load_explicit(brisk_page_widths[lifetime] + page % PAGES, memory_order_relaxed) == page;
}

/* What brisk_caller_width has found, if it holds for as long as the caller is loaded; else WIDTH_UNKNOWN. */
INLINE integer_width known_width(const void *caller) {
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS,
                    kept = brisk_page_widths[WHILE_LOADED][page % PAGES];
    return kept == ~page ? WIDTH_64 : kept == page ? WIDTH_32 : WIDTH_UNKNOWN;
}

bool brisk_caller_is_lapack(const void *caller);

/* One of our exported names. Define it static. */
typedef struct {
    const char *name; /* as exported, such as "scipy_dgesv_64_" */
    name_family family;
    bool is_lapack;
} exported_symbol;

/* The routine of the same name in another library. */
typedef struct {
    void *function; /* NULL if there is none */
    library_grade grade;
} counterpart;

/* Without `may_load`, OpenBLAS is not brought into the process. */
counterpart brisk_counterpart(const exported_symbol *symbol, const void *caller, bool may_load);

/* What its answers are kept under: the symbol's address, plus 1 if OpenBLAS may be loaded. */
INLINE const void *subject_of(const exported_symbol *symbol, bool may_load) {
    return (const char *)symbol + may_load;
}

answer brisk_width_of_strangers(void); /* for caller.c: that of a caller that is linked to no BLAS */

#endif
