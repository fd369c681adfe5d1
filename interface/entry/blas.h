/* What the BLAS entry points share. Each file that includes this is compiled once per element type. */
#ifndef BRISK_BLAS_H
#define BRISK_BLAS_H

#include "driver/gemm/gemm.h"
#include "driver/observe/trace.h"
#include "driver/provider/caller.h"
#include "interface/entry/xerbla.h"
#include "kernel/element.h"

#include <string.h>

/* A file may be compiled again for a wheel's names, whose integers have BRISK_WHEEL_BITS. */
#ifndef BRISK_WHEEL_BITS
#define NAME_FAMILY STANDARD_NAMES
#define IN_FAMILY(standard) standard
#elif BRISK_WHEEL_BITS == 32
#define NAME_FAMILY WHEEL_NAMES
#define IN_FAMILY(standard) JOIN(scipy_, standard, )
#else
#define NAME_FAMILY WIDE_WHEEL_NAMES
#define IN_FAMILY(standard) JOIN(scipy_, standard, 64_)
#endif
#define IS_ALWAYS_WIDE (NAME_FAMILY == WIDE_WHEEL_NAMES)

#define CBLAS(name) IN_FAMILY(JOIN(cblas_, BRISK_LETTER, name))
#define FORTRAN(name) IN_FAMILY(JOIN(BRISK_LETTER, name, _))
#define RETURN_ADDRESS __builtin_return_address(0)

/* An integer that CBLAS passes by value. It fills a register or a stack slot whether the caller gave it 32 or
   64 bits, so we take the whole word: its upper half counts only for a wide caller, and is forwarded
   untouched. */
typedef intptr_t blas_word;

INLINE ptrdiff_t word_value(blas_word word, bool is_wide) { return is_wide ? word : (int)word; }

/* Element `index` of an array of the caller's integers. */
INLINE ptrdiff_t integer_at(const void *array, ptrdiff_t index, bool is_wide) {
    return is_wide ? (ptrdiff_t)((const int64_t *)array)[index] : ((const int *)array)[index];
}

/* CBLAS passes a real scalar by value, and a complex one by address. */
#if BRISK_PARTS == 1
typedef real cblas_scalar;
#define ADDRESS_OF(cblas_value) (&(cblas_value))
#else
typedef const void *cblas_scalar;
#define ADDRESS_OF(cblas_value) (cblas_value)
#endif

INLINE void read_scalar(scalar *to, const void *from) { memcpy(to, from, ELEMENT_BYTES); }

enum { CBLAS_ROW_MAJOR = 101, CBLAS_COL_MAJOR = 102, CBLAS_NO_TRANS = 111 };

/* What to do to an operand, in CBLAS's order. Any larger value is a bad argument. */
enum { OP_NONE, OP_TRANSPOSE, OP_CONJUGATE_TRANSPOSE, OP_CONJUGATE, OP_INVALID };

INLINE bool transposes(unsigned op) { return op == OP_TRANSPOSE || op == OP_CONJUGATE_TRANSPOSE; }
INLINE bool conjugates(unsigned op) { return op & OP_CONJUGATE_TRANSPOSE; }
INLINE unsigned op_of_cblas(int trans) { return (unsigned)trans - CBLAS_NO_TRANS; }

INLINE unsigned op_of_letter(char letter) {
    static const unsigned char ops_plus_one[256] = {
        ['N'] = 1, ['n'] = 1, ['T'] = 2, ['t'] = 2, ['C'] = 3, ['c'] = 3, ['R'] = 4, ['r'] = 4};
    return ops_plus_one[(unsigned char)letter] - 1U;
}

INLINE char letter_of_op(unsigned op) { return "NTCR?"[op < OP_INVALID ? op : OP_INVALID]; }

INLINE bool is_layout(int layout) { return layout == CBLAS_ROW_MAJOR || layout == CBLAS_COL_MAJOR; }
INLINE const char *name_of_layout(int layout) { return layout == CBLAS_ROW_MAJOR ? "row" : "col"; }

enum { ARGUMENTS_OK = -1 };

/* Then the caller's integers are wide only if they always are. */
INLINE bool may_take_short_path(const void *caller) {
    return NAME_FAMILY == STANDARD_NAMES ? brisk_caller_is_plain(caller)
                                         : atomic_load_explicit(&brisk_is_quiet, memory_order_acquire);
}

/* Also readies the library, so every general path starts here. */
INLINE bool has_wide_integers(const void *caller) {
    if (may_take_short_path(caller))
        return IS_ALWAYS_WIDE;
    brisk_gemm_prepare();
    if (NAME_FAMILY == STANDARD_NAMES)
        return brisk_caller_is_wide(caller);
    brisk_note_if_quiet();
    return IS_ALWAYS_WIDE;
}

#endif
