/* Matrices as text. docs/matrix.md describes the files. */
#ifndef BRISK_CSV_H
#define BRISK_CSV_H

#include "driver/matrix/operations.h"

#include <errno.h>
#include <locale.h>

array brisk_csv_load(brisk_context *context, const char *path, brisk_dtype type);
void brisk_csv_save(brisk_context *context, const array *a, const char *path);
void brisk_array_print(brisk_context *context, const array *a, FILE *stream);

/* Of a call on a file that has just failed. */
INLINE brisk_status file_status(void) { return errno == ENOMEM ? BRISK_NO_MEMORY : BRISK_FILE_ERROR; }

/* Puts this thread in the C locale, and returns what restores it; 0, with a failure, if it cannot. */
INLINE locale_t enter_c_locale(brisk_context *context) {
    const locale_t plain = is_sound(context) ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    return REQUIRE(context, plain, BRISK_NO_MEMORY, "out of memory") ? uselocale(plain) : (locale_t)0;
}

INLINE void leave_c_locale(locale_t previous) {
    if (previous)
        freelocale(uselocale(previous));
}

/* ---- The parts of loading, which run in the C locale ---- */

typedef struct {
    const char *start, *end;
} text_span;

/* Returns a host array, whose data the caller frees even after a failure. `path` is for messages. */
array brisk_csv_table(brisk_context *context, text_span text, const char *path, brisk_dtype type);

/* What a field shows of the file's decimal mark. */
enum {
    HAS_POINT = 1,
    HAS_COMMA = 2,
    /* 1,234: the comma may as well part thousands. */
    HAS_DOUBTFUL_COMMA = 4,
};

/* Reads a whole field as a number of that type, and adds to `marks`. Returns NULL, or what is wrong. */
const char *brisk_csv_number(text_span field, brisk_dtype type, any_element *value, unsigned *marks);

/* Whether the field is empty, or what a spreadsheet or R writes in place of a value. */
bool brisk_csv_is_missing(text_span field);

/* Whether a Unicode character can start a name, as opposed to a digit, a sign, a currency or a space. */
bool brisk_csv_is_letter(unsigned code);

/* Whether the field could name a column, as opposed to being a number, a damaged one or a missing one. */
bool brisk_csv_is_name(text_span field);

#endif
