/* One line of a wisdom file. docs/wisdom.md describes the format:

       1 transpose cpu=70050650 isa=avx512 threads=16 type=s ... : stream=1 read=256 ...
       |<---------------------- the key ----------------------->|  |<--- the values --->| */
#ifndef BRISK_WISDOM_LINE_H
#define BRISK_WISDOM_LINE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    WISDOM_VERSION = 1,
    WISDOM_LINE_BYTES = 2560, /* holds the key of any transposition */
    WISDOM_FILE_BYTES = 4 << 20,
};

typedef enum {
    LINE_RECORD,
    LINE_BLANK,
    LINE_COMMENT,
    LINE_NEWER, /* a record of a later version, which we cannot read but must not lose */
    LINE_MALFORMED,
    LINE_TOO_LONG,
    LINE_CUT_SHORT, /* it has no newline, so its last number may lack digits */
} line_kind;

typedef struct {
    line_kind kind;
    const char *raw; /* as the file has it, with its newline */
    size_t raw_length;
    char text[WISDOM_LINE_BYTES]; /* of a record: its words with single spaces */
} wisdom_line;

/* Reads the line at *at, which is before `end`, and moves past it. */
void brisk_wisdom_read_line(wisdom_line *line, const char **at, const char *end);

/* Reads the value of that name from a record's text. If it has none, *value stays and the result is false. */
bool brisk_wisdom_value(const char *record, const char *name, int *value);

#endif
