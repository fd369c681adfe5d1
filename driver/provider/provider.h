/* Who is calling, with which integers, and whose BLAS and LAPACK they would have reached without us.
   `caller` is always the return address of the call. What is known already is answered without a lock. */
#ifndef BRISK_PROVIDER_H
#define BRISK_PROVIDER_H

#include "driver/provider/answers.h"
#include "driver/provider/library.h"

/* Where a routine has several right answers, which differ in signs: the steps that choose among them. */
typedef enum { NO_CHOICE, REFLECTORS, ROTATIONS } sign_source;

/* One of our exported names. Define it static. */
typedef struct {
    const char *name; /* as exported, such as "scipy_dgesv_64_" */
    name_family family;
    bool is_lapack;
    unsigned char signs; /* a sign_source */
} exported_symbol;

/* For a standard name. One caller can have both widths: GSL's CBLAS beside a 64-bit LAPACK, for example. */
integer_width brisk_call_width(const exported_symbol *symbol, const void *caller);

/* Whether brisk_call_width has found 32 bits for all of BLAS, though a load may have outdated that. It serves
   routines that only read single integers: the low half of a 64-bit one has the same value. */
INLINE bool is_known_narrow(const void *caller) {
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS;
    return atomic_load_explicit(brisk_narrow_pages + page % PAGES, memory_order_relaxed) == page;
}

/* A width is kept in the low bits of this key. No two symbols are 2^20 bytes apart, so no two keys are equal.
 */
INLINE uintptr_t key_of_call(const exported_symbol *symbol, const void *caller) {
    return (uintptr_t)caller >> CODE_PAGE_BITS << 20 ^ (uintptr_t)symbol;
}

INLINE atomic_uintptr_t *slot_of_call(const exported_symbol *symbol, const void *caller) {
    return brisk_call_widths + (((uintptr_t)caller >> CODE_PAGE_BITS) + (uintptr_t)symbol / 8) % PAGES;
}

/* What brisk_call_width has found, if it holds for as long as the caller is loaded; else WIDTH_UNKNOWN. */
INLINE integer_width known_width(const exported_symbol *symbol, const void *caller) {
    const uintptr_t kept = *slot_of_call(symbol, caller) ^ key_of_call(symbol, caller);
    return kept == WIDTH_32 ? WIDTH_32 : kept == WIDTH_64 ? WIDTH_64 : WIDTH_UNKNOWN;
}

bool brisk_caller_is_lapack(const void *caller);

/* For a name of sytrd or hetrd: whether the call comes from the syevr or heevr that is spelt likewise. */
bool brisk_caller_is_syevr(const exported_symbol *symbol, const void *caller);

/* The routine of the same name in another library. */
typedef struct {
    void *function; /* NULL if there is none */
    library_grade grade;
} counterpart;

/* Without `may_load`, OpenBLAS is not brought into the process. */
counterpart brisk_counterpart(const exported_symbol *symbol, const void *caller, bool may_load);

/* Answers about a symbol are kept under its address plus one of these. */
enum { ABOUT_COUNTERPART, ABOUT_COUNTERPART_THAT_MAY_LOAD, ABOUT_WIDTH, ABOUT_SYEVR };
INLINE const void *subject_of(const exported_symbol *symbol, int about) {
    return (const char *)symbol + about;
}
INLINE const exported_symbol *symbol_in(const void *subject) { return (void *)((uintptr_t)subject & ~3UL); }

/* For caller.c: that of a caller that is linked to no BLAS. */
answer brisk_width_of_strangers(const exported_symbol *symbol, bool imports_it);

#endif
