/* The lines and fields of a CSV text. Lines of names may come first, and the last of them is the header. The
   first other line settles the number of columns, and the delimiter unless a line has named it. */
#include "driver/matrix/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 40 }; /* of a field, in a message */

typedef struct {
    text_span text;
    ptrdiff_t number, last_number; /* from 1; they differ if a quoted field has a line break */
} text_line;

typedef struct {
    text_span text;
    ptrdiff_t line, column;
} text_field;

typedef struct {
    brisk_context *context;
    const char *path;
    char delimiter; /* 0 until it is known */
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

static bool is_line_break(char c) { return c == '\n' || c == '\r'; }
static bool may_delimit(const reader *r, char c) { return is_among(c, ",;\t") || (c && c == r->delimiter); }

/* Blanks, delimiters and DOS's end of file alone. */
static bool has_no_content(const reader *r, text_span line) {
    while (line.start < line.end && (may_delimit(r, *line.start) || is_among(*line.start, " \x1a")))
        line.start++;
    return is_empty(line);
}

static bool starts_with_hash(text_span text) {
    while (text.start < text.end && is_among(*text.start, " \t"))
        text.start++;
    return !is_empty(text) && *text.start == '#';
}

/* A spreadsheet's #N/A is no comment. */
static bool is_comment(const reader *r, text_span line) {
    if (!starts_with_hash(line))
        return false;
    const char *start = trimmed(line, " \t").start, *end = start;
    while (end < line.end && !may_delimit(r, *end))
        end++;
    return !brisk_csv_is_missing(trimmed((text_span){start, end}, " "));
}

/* A line of # alone is a comment, unless there is one column, whose cell it may be. */
static bool is_rule(text_span line) { return starts_with_hash(line) && is_empty(trimmed(line, "# ")); }

/* The quote that closes the one at `open` and ends a field; else `open`. */
static const char *closing_quote(const reader *r, const char *open, const char *end) {
    for (const char *p = open + 1; p < end; p++) {
        if (*p != '"')
            continue;
        if (p + 1 == end || is_line_break(p[1]) || may_delimit(r, p[1]))
            return p;
        if (*++p != '"')
            break;
    }
    return open;
}

/* Lines end with LF, CRLF or CR, but not within a quoted field. */
static text_line take_line(const reader *r, text_span *rest, ptrdiff_t number) {
    const bool has_fields = !starts_with_hash(*rest);
    text_line line = {*rest, number, number};
    const char *p = rest->start;
    for (; p < rest->end && !is_line_break(*p); p++)
        if (*p == '"' && has_fields && (p == rest->start || may_delimit(r, p[-1])))
            for (const char *close = closing_quote(r, p, rest->end); p < close; p++)
                line.last_number += *p == '\n' || (*p == '\r' && p[1] != '\n');
    line.text.end = p;
    p += p < rest->end && *p == '\r';
    rest->start = p + (p < rest->end && *p == '\n');
    return line;
}

/* Takes the next line that is no comment off `rest`. */
static bool next_line(const reader *r, text_span *rest, text_line *line) {
    while (!is_empty(*rest)) {
        *line = take_line(r, rest, line->last_number + 1);
        if (!is_comment(r, line->text))
            return true;
    }
    return false;
}

/* A comma may be a decimal mark, so it comes last. A tab beside one is padding. */
static char delimiter_of(const reader *r, text_span line) {
    if (r->delimiter)
        return r->delimiter;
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

static bool is_line_of_names(const reader *r, text_span line) {
    const char delimiter = delimiter_of(r, line);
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
static void check_header(const reader *r, text_line header, char delimiter, ptrdiff_t first_row_line) {
    text_field field = {.line = header.number};
    while (next_field(&header.text, delimiter, &field))
        if (is_empty(field.text) && field.column == 1)
            complain(r, field, "names no column, so this one may hold row labels; save without them");
    if (field.column > 1 || header.last_number + 1 == first_row_line)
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

/* A spreadsheet writes an empty row as its delimiters. That is a fault only if another row follows. */
static void read_later_rows(reader *r, text_span text, text_line line) {
    ptrdiff_t empty_row = 0;
    while (is_sound(r->context) && next_line(r, &text, &line)) {
        if (has_no_content(r, line.text)) {
            if (!empty_row && !is_empty(trimmed(line.text, r->delimiter == '\t' ? " \x1a" : " \t\x1a")))
                empty_row = line.number;
        } else if (r->table.cols == 1 || !is_rule(line.text)) {
            if (empty_row)
                read_field(r, (text_field){{text.start, text.start}, empty_row, 1}, r->table.data);
            read_row(r, line);
        }
    }
}

/* What Excel's first line, sep=; or "sep=;", names; else 0. */
static char named_delimiter(text_span line) {
    const text_span s = trimmed(line, "\"");
    return (char)(s.end - s.start == 5 && strncasecmp(s.start, "sep=", 4) == 0 ? s.start[4] : 0);
}

array brisk_csv_table(brisk_context *context, text_span text, const char *path, brisk_dtype type) {
    reader r = {context, path, .table.type = type};
    text_line line = {0}, header = {0}, rule = {0};
    bool has_row = false;
    while (!has_row && next_line(&r, &text, &line)) {
        if (named_delimiter(line.text))
            r.delimiter = named_delimiter(line.text);
        else if (is_rule(line.text))
            rule = line;
        else if (is_line_of_names(&r, line.text))
            header = line;
        else
            has_row = !has_no_content(&r, line.text);
    }
    if (!REQUIRE(context, has_row, BRISK_BAD_FORMAT,
                 "%.400s, line %td, column 1: the file ends without a row of numbers", path,
                 larger(line.number, 1)))
        return r.table;
    const char header_delimiter = delimiter_of(&r, header.number ? header.text : line.text);
    r.delimiter = delimiter_of(&r, line.text);
    r.table.cols = count_fields(line.text, r.delimiter);
    if (r.table.cols == 1 && rule.number > header.number)
        read_row(&r, rule);
    read_row(&r, line);
    if (header.number)
        check_header(&r, header, header_delimiter, line.number);
    read_later_rows(&r, text, line);
    if (r.marks == HAS_DOUBTFUL_COMMA)
        complain(
            &r, r.first_comma,
            "is ambiguous, since its comma may part thousands; save with decimal points and no grouping");
    return r.table;
}
