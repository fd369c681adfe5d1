/* Matrices as text: exact for files, and aligned for people. */
#include "driver/matrix/csv/csv.h"

#include "driver/runtime/replacement.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum { REAL_TEXT_BYTES = 32, ELEMENT_TEXT_BYTES = 2 * REAL_TEXT_BYTES + 8, PRINTED_DIGITS = 6 };

/* An exact text has the fewest digits, from those that the type always keeps, that read back the same. */
static void format_real(char text[REAL_TEXT_BYTES], double x, bool in_single, bool is_exact) {
    const int least = !is_exact ? PRINTED_DIGITS : in_single ? FLT_DIG : DBL_DIG;
    const int most = !is_exact ? PRINTED_DIGITS : in_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int digits = least; digits <= most; digits++) {
        snprintf(text, REAL_TEXT_BYTES, "%.*g", digits, x);
        if (digits < most && (in_single ? strtof(text, NULL) : strtod(text, NULL)) == x)
            break;
    }
}

static int format_element(char text[ELEMENT_TEXT_BYTES], const array *a, ptrdiff_t index, bool is_exact) {
    const bool single = is_single(a->type);
    any_element x;
    char re[REAL_TEXT_BYTES], im[REAL_TEXT_BYTES];
    memcpy(&x, a->data + index * element_bytes(a->type), (size_t)element_bytes(a->type));
    if (a->type == BRISK_INT64)
        return snprintf(text, ELEMENT_TEXT_BYTES, "%" PRId64, x.integer);
    format_real(re, single ? x.s[0] : x.d[0], single, is_exact);
    if (!is_complex(a->type))
        return snprintf(text, ELEMENT_TEXT_BYTES, "%s", re);
    format_real(im, single ? x.s[1] : x.d[1], single, is_exact);
    return snprintf(text, ELEMENT_TEXT_BYTES, is_exact ? "(%s%s%sj)" : "%s%s%sj", re, *im == '-' ? "" : "+",
                    im);
}

static void write_rows(FILE *stream, const array *a, bool is_exact) {
    char text[ELEMENT_TEXT_BYTES];
    int width = 0;
    for (ptrdiff_t i = 0; !is_exact && i < size_of(a); i++)
        width = (int)larger(width, format_element(text, a, i, false) + 2);
    for (ptrdiff_t i = 0; i < size_of(a) && !ferror(stream); i++) {
        format_element(text, a, i, is_exact);
        fprintf(stream, "%*s%s", width, text, (i + 1) % a->cols == 0 ? "\n" : is_exact ? "," : "");
    }
}

/* The caller frees its data. */
static array host_copy(brisk_context *context, const array *a) {
    array copy = *a;
    copy.data = malloc((size_t)(a->rows * row_bytes(a)) + 1);
    if (REQUIRE(context, copy.data, BRISK_NO_MEMORY, "out of memory"))
        brisk_array_download(context, copy.data, a, 0, size_of(a));
    return copy;
}

void brisk_csv_save(brisk_context *context, const array *a, const char *path) {
    const array copy = host_copy(context, a);
    const locale_t previous = brisk_enter_locale(context);
    replacement file;
    bool is_written = previous && brisk_begin_replacement(&file, path);
    if (is_written) {
        write_rows(file.stream, &copy, true);
        is_written = brisk_finish_replacement(&file);
    }
    (void)REQUIRE(context, is_written, file_status(), "cannot write %.400s: %m", path);
    uselocale(previous);
    free(copy.data);
}

void brisk_array_print(brisk_context *context, const array *a, FILE *stream) {
    const array copy = host_copy(context, a);
    const locale_t previous = brisk_enter_locale(context);
    if (previous) {
        fprintf(stream, "%tdx%td %s\n", a->rows, a->cols, name_of_type(a->type));
        write_rows(stream, &copy, false);
    }
    (void)REQUIRE(context, !ferror(stream), BRISK_FILE_ERROR, "cannot write to the stream: %m");
    uselocale(previous);
    free(copy.data);
}
