/* The lines and fields of a CSV text. Lines of names may come first, and the last of them is the header. The
   first other line settles the number of columns, and the delimiter unless that is stated. */
#include "driver/matrix/csv/csv.h"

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
    const brisk_csv_desc *desc;
    char stated, delimiter; /* by the caller or a line of the file, else 0; the rows' */
    array table;
    ptrdiff_t count, room, grouped_rows, labels; /* the last is 1 if the first column has them */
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

INLINE text_span trimmed(text_span s, const char *set) {
    while (s.start < s.end && is_among(*s.start, set))
        s.start++;
    while (s.start < s.end && is_among(s.end[-1], set))
        s.end--;
    return s;
}

static bool may_delimit(const reader *r, char c) { return is_among(c, ",;\t") || (c && c == r->stated); }

/* Blanks, delimiters and DOS's end of file alone. */
static bool has_no_content(const reader *r, text_span line) {
    return is_empty(trimmed(line, (char[]){',', ';', '\t', ' ', '\x1a', r->stated, 0}));
}

static bool starts_with_hash(text_span text) { return text.start[count_blanks(text.start)] == '#'; }

/* A spreadsheet's #N/A is no comment. */
static bool is_comment(const reader *r, text_span line) {
    const char *start = line.start + count_blanks(line.start), *end = start;
    while (*start == '#' && end < line.end && (*end == ' ' || !may_delimit(r, *end)))
        end++;
    return end > start && !brisk_csv_is_missing(trimmed((text_span){start, end}, " "));
}

/* A line of # alone is a comment, unless there is one column, whose cell it may be. */
static bool is_rule(text_span line) { return starts_with_hash(line) && is_empty(trimmed(line, "# ")); }

/* The quote that closes the one at `open` and ends a field; else `open`. */
static const char *closing_quote(const reader *r, const char *open, const char *end) {
    const char *p = open + 1;
    while (p < end && (*p != '"' || p[1] == '"'))
        p += *p == '"' ? 2 : 1;
    return p < end && (p + 1 == end || is_among(p[1], "\r\n") || may_delimit(r, p[1])) ? p : open;
}

/* Lines end with LF, CRLF or CR, but not within a quoted field. */
static text_line take_line(const reader *r, text_span *rest, ptrdiff_t number) {
    const bool has_fields = !starts_with_hash(*rest);
    text_line line = {*rest, number, number};
    const char *p = rest->start;
    for (; (p += strcspn(p, "\"\r\n")) < rest->end && !is_among(*p, "\r\n"); p++)
        if (*p == '"' && has_fields && (p == rest->start || may_delimit(r, p[-1])))
            for (const char *close = closing_quote(r, p, rest->end); p < close; p++)
                line.last_number += *p == '\n' || (*p == '\r' && p[1] != '\n');
    line.text.end = p;
    rest->start = p + (p < rest->end) + (*p == '\r' && p[1] == '\n');
    return line;
}

/* The first of the set that is not in quotes, or in parentheses that start a number; else the end. */
INLINE const char *find(text_span s, const char *set) {
    char closer = 0;
    const char *p = s.start;
    for (; p < s.end && (closer || !is_among(*p, set)); p++)
        if (closer)
            closer = (char)(*p == closer ? 0 : closer);
        else if (*p == '"' || (*p == '(' && (p == s.start || is_among(p[-1], " \t,;")) &&
                               (!isalpha((unsigned char)p[1]) || strtod(p + 1, NULL) != 0)))
            closer = *p == '"' ? '"' : ')';
    return p;
}

/* A comma may be a decimal mark, so it comes late. A tab beside one is padding. Spaces come last, and do not
   part a lone number, such as 1 + 2i, or words without quotes. */
static char delimiter_of(const reader *r, text_span line) {
    const text_span s = trimmed(line, " \t");
    if (r->stated || find(s, ";") < s.end)
        return (char)(r->stated ? r->stated : ';');
    for (const char *p = find(s, "\t"); p < s.end; p = find((text_span){p + 1, s.end}, "\t"))
        if (!is_among(p[-1], ",\t") && p[count_blanks(p)] != ',')
            return '\t';
    const text_span word = {s.start, find(s, " ")};
    const bool is_spaced = word.end < s.end && (*s.start == '"' || is_number(word)) && !is_number(s);
    return is_spaced && find(s, ",") == s.end ? ' ' : ',';
}

/* Takes the next field off `rest`, without its blanks and quotes. A delimiter may end the line. */
INLINE bool next_field(text_span *rest, char delimiter, text_field *field) {
    if (rest->start + (delimiter == '\t' ? strspn(rest->start, " ") : count_blanks(rest->start)) == rest->end)
        return false;
    rest->start += delimiter == ' ' ? count_blanks(rest->start) : 0;
    const char *p = find(*rest, (char[]){delimiter, delimiter == ' ' ? '\t' : 0, 0});
    text_span s = trimmed((text_span){rest->start, p}, " \t");
    if (s.end - s.start >= 2 && *s.start == '"' && s.end[-1] == '"')
        s = trimmed((text_span){s.start + 1, s.end - 1}, " \t");
    rest->start = p + (p < rest->end);
    *field = (text_field){s, field->line, field->column + 1};
    return true;
}

/* The kinds of a line's fields. Its indices are the run of 0, 1, 2 and so on, as pandas names columns. */
typedef struct {
    ptrdiff_t fields, empty, names, indices;
    bool has_number, has_value;
    text_field first;
} census;

static census census_of(text_line line, char delimiter) {
    census c = {.first = {{line.text.start, line.text.start}, line.number, 1}};
    char index[24];
    for (text_field field = c.first; next_field(&line.text, delimiter, &field); c.fields++) {
        const text_span s = field.text;
        c.first.text = c.fields == 0 ? s : c.first.text;
        const int digits = c.indices + c.empty < c.fields ? -1 : sprintf(index, "%td", c.indices);
        c.indices += digits == s.end - s.start && strncmp(index, s.start, (size_t)digits) == 0;
        c.empty += is_empty(s);
        c.names += brisk_csv_is_name(s);
        c.has_number = c.has_number || is_number(s);
        c.has_value = c.has_value || !brisk_csv_is_missing(s);
    }
    return c;
}

/* Takes the next line that is no comment off `rest`. */
static bool next_line(const reader *r, text_span *rest, text_line *line) {
    while (!is_empty(*rest)) {
        *line = take_line(r, rest, line->last_number + 1);
        if (!is_comment(r, line->text))
            return true;
        const census c = r->labels ? census_of(*line, delimiter_of(r, line->text)) : (census){0};
        if (c.has_number)
            complain(r, c.first, "may start a comment or be a row's label; quote it, or delete the line");
    }
    return false;
}

static void check_width(const reader *r, const char *what, ptrdiff_t line, ptrdiff_t count) {
    const ptrdiff_t width = r->labels + r->table.cols;
    (void)REQUIRE(
        r->context, count == width, BRISK_BAD_FORMAT,
        "%.400s, line %td, column %td: the %s has %td field%s, and the first row of numbers has %td", r->path,
        line, smaller(count, width) + 1, what, count, count == 1 ? "" : "s", width);
}

/* One name with a gap below it is a title. The first column holds labels if its name is empty, also in a full
   line of names above, or is left out as R's write.table does, which quotes them. */
static void read_header(reader *r, text_line above, text_line header, text_line row) {
    const char own = delimiter_of(r, header.text);
    census c = census_of(header, (char)(own == ' ' ? r->delimiter : own));
    const bool is_stated = r->desc->header_lines > 0;
    const bool is_title = c.fields - c.empty == 1 && header.last_number + 1 < row.number;
    c = c.fields > 1 ? c : census_of(header, r->delimiter);
    const bool is_short = c.fields == r->table.cols - 1, is_padded = header.text.end[-1] == r->delimiter;
    const bool is_from_r = is_short && r->delimiter != ',' && *header.text.start == '"' &&
                           *row.text.start == '"' && row.text.end[-1] != '"';
    const bool is_named = above.number && census_of(above, r->delimiter).names == r->table.cols;
    r->labels = r->table.cols > 1 && !is_named && (is_empty(c.first.text) || (is_from_r && !is_title));
    r->table.cols -= r->labels;
    if (is_empty(c.first.text) && !is_named && (is_title || c.empty > 1 || (is_short && is_padded)))
        complain(r, c.first, "names no column, but it is unclear whether this one holds row labels");
    else if (!is_stated && r->delimiter == ' ' && (c.has_number || !c.has_value) &&
             !(is_title && brisk_csv_is_name(c.first.text)))
        complain(r, c.first, "starts a line of both names and numbers, or of missing values");
    else if (!is_title && !is_from_r && !(is_short && is_padded) && !(is_stated && r->stated))
        check_width(r, "header", header.number, c.fields);
}

INLINE void read_field(reader *r, text_field field) {
    const unsigned commas = HAS_COMMA | HAS_DOUBTFUL_COMMA;
    any_element value;
    r->first_comma = r->marks & commas ? r->first_comma : field;
    const char *problem = brisk_csv_number(field.text, r->table.type, &value, &r->marks);
    if (is_empty(field.text) && r->count == 0 && field.column == 1)
        problem = "is empty; write nan for a missing value, or state that this line is a header";
    if (problem || (r->marks & HAS_POINT && r->marks & commas))
        complain(r, field, problem ? problem : "mixes decimal points and commas in one file");
    const ptrdiff_t bytes = element_bytes(r->table.type);
    char *data = r->count < r->room ? r->table.data
                                    : realloc(r->table.data, (size_t)((r->room += r->room / 8 + 64) * bytes));
    r->table.data = data ? data : r->table.data;
    if (REQUIRE(r->context, data, BRISK_NO_MEMORY, "%.400s: out of memory", r->path))
        memcpy(data + r->count++ * bytes, &value, (size_t)bytes);
}

/* Whether a row could be one number below 100 million, with spaces between its thousands. */
static bool may_be_grouped(text_span row) {
    const char *start = trimmed(row, " -").start, *p = start + count_digits(start);
    const bool has_head = p > start && p <= start + 3 && *start != '0';
    while (*p == ' ' && count_digits(p + 1) == 3)
        p += 4;
    return has_head && p - start <= 10 &&
           (*p == '.' ? p + 1 + count_digits(p + 1) : p) == trimmed(row, " ").end;
}

static void read_row(reader *r, text_line line) {
    text_field field = {.line = line.number};
    r->grouped_rows += r->delimiter == ' ' && r->grouped_rows == r->table.rows && may_be_grouped(line.text);
    while (is_sound(r->context) && next_field(&line.text, r->delimiter, &field))
        if (field.column > r->labels && field.column <= r->labels + r->table.cols)
            read_field(r, field);
    r->table.rows++;
    check_width(r, "row", line.number, field.column);
}

/* A spreadsheet writes an empty row as its delimiters. That is a fault only if another row follows. */
static void read_later_rows(reader *r, text_span text, text_line line) {
    ptrdiff_t empty_row = 0;
    while (is_sound(r->context) && next_line(r, &text, &line)) {
        if (has_no_content(r, line.text)) {
            if (!empty_row && !is_empty(trimmed(line.text, r->delimiter == '\t' ? " \x1a" : " \t\x1a")))
                empty_row = line.number;
        } else if (r->labels + r->table.cols == 1 || !is_rule(line.text)) {
            if (empty_row)
                read_field(r, (text_field){{text.start, text.start}, empty_row, 1});
            read_row(r, line);
        }
    }
}

/* What Excel's first line, sep=; or "sep=;", names; else 0. */
static char named_delimiter(text_span line) {
    const text_span s = trimmed(line, "\"");
    return (char)(s.end - s.start == 5 && strncasecmp(s.start, "sep=", 4) == 0 ? s.start[4] : 0);
}

/* After an empty field, numbers are a row with a gap, unless they are pandas' indices or a name is below. */
static bool is_header(const reader *r, census c, text_line line, text_span rest) {
    if (c.names > (r->labels && !is_empty(c.first.text)) && !c.has_number) /* a label is not enough */
        return true;
    if (!is_empty(c.first.text) || c.empty > 1)
        return false;
    while (next_line(r, &rest, &line) && has_no_content(r, line.text))
        continue;
    const text_span label = census_of(line, r->delimiter).first.text;
    return !is_empty(label) && (c.indices == c.fields - 1 || brisk_csv_is_name(label));
}

static void check_doubts(const reader *r, census c, text_line first_row, bool may_be_header) {
    if (r->marks == HAS_DOUBTFUL_COMMA)
        complain(r, r->first_comma, "is ambiguous: its comma may part thousands; save with decimal points");
    if (r->grouped_rows == r->table.rows && !r->stated)
        complain(r, c.first, "is ambiguous, since the spaces may part thousands; state the delimiter");
    if (is_sound(r->context) && may_be_header && c.indices == c.fields &&
        (r->marks || strchr(first_row.text.end, 'e')))
        snprintf(r->context->message, MESSAGE_BYTES,
                 "%s: %.400s, line %td, was loaded as a row, but may be the header that pandas writes; "
                 "brisk_load_csv_as can state which it is",
                 r->context->operation, r->path, first_row.number);
}

array brisk_csv_table(brisk_context *context, text_span text, const char *path, brisk_dtype type,
                      const brisk_csv_desc *desc) {
    reader r = {context, path, desc, (char)desc->delimiter, .table.type = type};
    text_line line = {0}, above = {0}, header = {0}, rule = {0};
    census c = {0};
    for (int headers = 0; !r.table.cols && next_line(&r, &text, &line);) {
        r.delimiter = delimiter_of(&r, line.text);
        c = census_of(line, r.delimiter);
        if (named_delimiter(line.text))
            r.stated = (char)(desc->delimiter ? desc->delimiter : named_delimiter(line.text));
        else if (is_rule(line.text))
            rule = line;
        else if (has_no_content(&r, line.text))
            continue;
        else if (desc->header_lines < 0 ? is_header(&r, c, line, text) : headers++ < desc->header_lines)
            above = header, header = line, r.labels = is_among(*trimmed(line.text, "\"").start, ",;\t");
        else
            r.table.cols = c.fields;
    }
    if (!REQUIRE(context, r.table.cols, BRISK_BAD_FORMAT,
                 "%.400s, line %td, column 1: the file ends without a row of numbers", path,
                 larger(line.number, 1)))
        return r.table;
    if (header.number)
        read_header(&r, above, header, line);
    if (r.labels + r.table.cols == 1 && rule.number > header.number)
        read_row(&r, rule);
    read_row(&r, line);
    read_later_rows(&r, text, line);
    check_doubts(&r, c, line, !header.number && desc->header_lines < 0);
    return r.table;
}
