/* Matrices as text. docs/matrix.md describes the files. */
#ifndef BRISK_CSV_H
#define BRISK_CSV_H

#include "driver/matrix/operations.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

array brisk_csv_load(brisk_context *context, const char *path, brisk_dtype type, const brisk_csv_desc *desc);
void brisk_csv_save(brisk_context *context, const array *a, const char *path);
void brisk_array_print(brisk_context *context, const array *a, FILE *stream);

/* The status for errno, just after a call on a file has failed. */
INLINE brisk_status file_status(void) { return errno == ENOMEM ? BRISK_NO_MEMORY : BRISK_FILE_ERROR; }

/* Puts this thread in the locale C.UTF-8, and returns what uselocale restores; 0 after a failure. */
locale_t brisk_enter_locale(brisk_context *context);

/* ---- The parts of loading, which run in that locale ---- */

typedef struct {
    const char *start, *end; /* within a text that ends with a zero byte */
} text_span;

INLINE bool is_empty(text_span s) { return s.start == s.end; }
INLINE bool is_digit(char c) { return c >= '0' && c <= '9'; }
/* Whether a byte is in a set. A digit never is, nor the zero byte. The first two members are compared without
   calling strchr, because the sets that are tried on every byte of a file have no more. */
INLINE bool is_among(char c, const char *set) {
    return (c == set[0] || c == set[1] || (set[1] && set[2] && !is_digit(c) && strchr(set, c))) && c &&
           !is_digit(c);
}
INLINE size_t count_digits(const char *p) { return strspn(p, "0123456789"); }
INLINE size_t count_blanks(const char *p) { return is_among(*p, " \t") ? strspn(p, " \t") : 0; }

/* Parses a whole file's text. Returns a host array, whose data the caller frees even after a failure. `path`
   is for messages. */
array brisk_csv_table(brisk_context *context, text_span text, const char *path, brisk_dtype type,
                      const brisk_csv_desc *desc);

/* What a field shows of the file's decimal mark. A doubtful comma, as in 1,234, may part thousands. */
enum { HAS_POINT = 1, HAS_COMMA = 2, HAS_DOUBTFUL_COMMA = 4 };

/* Reads a whole field as a number of that type, and adds to `marks`. Returns NULL, or what is wrong. */
const char *brisk_csv_number(text_span field, brisk_dtype type, any_element *value, unsigned *marks);

INLINE bool is_number(text_span field) {
    return !brisk_csv_number(field, BRISK_COMPLEX128, &(any_element){0}, &(unsigned){0});
}

/* Whether the field is empty, or what a spreadsheet or R writes in place of a value. */
bool brisk_csv_is_missing(text_span field);

/* Whether the field could name a column, as opposed to being a number, a damaged one or a missing one. */
bool brisk_csv_is_name(text_span field);

#endif
