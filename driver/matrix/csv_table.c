/* The lines and fields of a CSV text. Lines of names may come first, and the last of them is the header. The
   first other line settles the delimiter and the number of columns. */
#include "driver/matrix/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 40 }; /* of a field, in a message */

typedef struct {
    text_span text;
    ptrdiff_t number; /* from 1 */
} text_line;

typedef struct {
    text_span text;
    ptrdiff_t line, column;
} text_field;

typedef struct {
    brisk_context *context;
    const char *path;
    char delimiter;
    array table;
    ptrdiff_t room; /* in rows */
    unsigned marks;
    text_field first_comma;
} reader;

static void complain(const reader *r, text_field field, const char *problem) {
    char quoted[QUOTED_BYTES + 1] = "";
    const ptrdiff_t length = field.text.end - field.text.start;
    for (ptrdiff_t i = 0; i < smaller(length, QUOTED_BYTES); i++)
        quoted[i] = isprint((unsigned char)field.text.start[i]) ? field.text.start[i] : '?';
    brisk_fail_operation(r->context, BRISK_BAD_FORMAT, "%.400s, line %td, column %td: \"%s%s\" %s", r->path,
                         field.line, field.column, quoted, length > QUOTED_BYTES ? "..." : "", problem);
}

static bool is_among(char c, const char *set) { return c && strchr(set, c); }

static text_span trimmed(text_span s, const char *set) {
    while (s.start < s.end && is_among(*s.start, set))
        s.start++;
    while (s.start < s.end && is_among(s.end[-1], set))
        s.end--;
    return s;
}

static bool is_empty(text_span s) { return s.start == s.end; }

/* A spreadsheet writes an empty row as its delimiters, and its #N/A is no comment. */
static bool is_blank_or_comment(text_span line) {
    const text_span s = trimmed(line, " \t");
    if (is_empty(s) || *s.start != '#')
        return is_empty(trimmed(s, " \t,;\x1a"));
    text_span word = {s.start, s.start};
    while (word.end < s.end && !is_among(*word.end, " \t,;"))
        word.end++;
    return !brisk_csv_is_missing(word);
}

/* Takes the next line that holds anything off `rest`. Lines end with LF, CRLF or CR. */
static bool next_line(text_span *rest, text_line *line) {
    while (!is_empty(*rest)) {
        const char *p = rest->start;
        while (p < rest->end && *p != '\n' && *p != '\r')
            p++;
        *line = (text_line){{rest->start, p}, line->number + 1};
        p += p < rest->end && *p == '\r';
        rest->start = p + (p < rest->end && *p == '\n');
        if (!is_blank_or_comment(line->text))
            return true;
    }
    return false;
}

/* A comma may be a decimal mark, so it comes last. A tab beside one is padding. */
static char delimiter_of(text_span line) {
    const text_span s = trimmed(line, " \t");
    char found = ',';
    bool is_quoted = false;
    for (const char *p = s.start; p < s.end; p++) {
        is_quoted ^= *p == '"';
        if (!is_quoted && *p == ';')
            return ';';
        if (!is_quoted && *p == '\t' && !is_among(p[-1], ",\t") &&
            *trimmed((text_span){p, s.end}, " \t").start != ',')
            found = '\t';
    }
    return found;
}

/* Takes the next field off `rest`, without its blanks and quotes. A delimiter may end the line. */
static bool next_field(text_span *rest, char delimiter, text_field *field) {
    if (is_empty(trimmed(*rest, delimiter == '\t' ? " " : " \t")))
        return false;
    const char *p = rest->start;
    for (bool is_quoted = false; p < rest->end && (is_quoted || *p != delimiter); p++)
        is_quoted ^= *p == '"';
    text_span s = trimmed((text_span){rest->start, p}, " \t");
    if (s.end - s.start >= 2 && *s.start == '"' && s.end[-1] == '"')
        s = trimmed((text_span){s.start + 1, s.end - 1}, " \t");
    rest->start = p + (p < rest->end);
    field->text = s;
    field->column++;
    return true;
}

static bool is_line_of_names(text_span line) {
    const char delimiter = delimiter_of(line);
    any_element value;
    unsigned marks = 0;
    bool has_name = false;
    for (text_field field = {0}; next_field(&line, delimiter, &field);) {
        if (!brisk_csv_number(field.text, BRISK_COMPLEX128, &value, &marks))
            return false;
        has_name |= brisk_csv_is_name(field.text);
    }
    return has_name;
}

static ptrdiff_t count_fields(text_span line, char delimiter) {
    text_field field = {0};
    while (next_field(&line, delimiter, &field))
        continue;
    return field.column;
}

static void check_width(const reader *r, const char *what, ptrdiff_t line, ptrdiff_t count) {
    (void)REQUIRE(
        r->context, count == r->table.cols, BRISK_BAD_FORMAT,
        "%.400s, line %td, column %td: the %s has %td field%s, and the first row of numbers has %td", r->path,
        line, smaller(count, r->table.cols) + 1, what, count, count == 1 ? "" : "s", r->table.cols);
}

/* One field with a gap below it is a title. */
static void check_header(const reader *r, text_line header, ptrdiff_t first_row_line) {
    const char delimiter = delimiter_of(header.text);
    text_field field = {.line = header.number};
    while (next_field(&header.text, delimiter, &field))
        if (is_empty(field.text) && field.column == 1)
            complain(r, field, "names no column, so this one may hold row labels; save without them");
    if (field.column > 1 || header.number + 1 == first_row_line)
        check_width(r, "header", header.number, field.column);
}

/* NULL, with a failure, if there is no memory. */
static char *add_row(reader *r) {
    array *table = &r->table;
    if (table->rows == r->room) {
        char *grown = realloc(table->data, (size_t)((2 * r->room + 1) * larger(row_bytes(table), 1)));
        if (!grown) {
            brisk_fail_operation(r->context, BRISK_NO_MEMORY, "%.400s: out of memory", r->path);
            return NULL;
        }
        table->data = grown;
        r->room = 2 * r->room + 1;
    }
    return table->data + table->rows++ * row_bytes(table);
}

static void read_field(reader *r, text_field field, char *to) {
    const unsigned commas = HAS_COMMA | HAS_DOUBTFUL_COMMA, before = r->marks;
    any_element value;
    const char *problem = brisk_csv_number(field.text, r->table.type, &value, &r->marks);
    if (!problem && r->marks & HAS_POINT && r->marks & commas)
        problem = "mixes decimal points and commas in one file";
    if (problem)
        complain(r, field, problem);
    else
        memcpy(to, &value, (size_t)element_bytes(r->table.type));
    if (!(before & commas))
        r->first_comma = field;
}

static void read_row(reader *r, text_line line) {
    const array *table = &r->table;
    text_field field = {.line = line.number};
    char *row = add_row(r);
    while (row && is_sound(r->context) && next_field(&line.text, r->delimiter, &field))
        if (field.column <= table->cols)
            read_field(r, field, row + (field.column - 1) * element_bytes(table->type));
    check_width(r, "row", line.number, field.column);
}

/* Excel's first line, sep=; */
static bool names_delimiter(text_span line) {
    return line.end - line.start == 5 && memcmp(line.start, "sep=", 4) == 0;
}

array brisk_csv_table(brisk_context *context, text_span text, const char *path, brisk_dtype type) {
    reader r = {context, path, .table.type = type};
    text_line line = {0}, header = {0};
    bool has_row;
    while ((has_row = next_line(&text, &line)) && is_line_of_names(line.text))
        if (!names_delimiter(line.text))
            header = line;
    if (!REQUIRE(context, has_row, BRISK_BAD_FORMAT,
                 "%.400s, line %td, column 1: the file ends without a row of numbers", path,
                 larger(line.number, 1)))
        return r.table;
    r.delimiter = delimiter_of(line.text);
    r.table.cols = count_fields(line.text, r.delimiter);
    read_row(&r, line);
    if (header.number)
        check_header(&r, header, line.number);
    while (is_sound(context) && next_line(&text, &line))
        read_row(&r, line);
    if (r.marks == HAS_DOUBTFUL_COMMA)
        complain(
            &r, r.first_comma,
            "is ambiguous, since its comma may part thousands; save with decimal points and no grouping");
    return r.table;
}
