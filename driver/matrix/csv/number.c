/* One field of a CSV file:

       field    = real | complex | "(" complex ")" | "(" real "," real ")"
       complex  = real unit | real signed-real unit
       unit     = "i" | "j", in either case | ["*"] "im"

   with blanks allowed around the parts. A real is what strtod reads, but never hexadecimal, and with a
   decimal comma, U+2212 and the exponents of Fortran and Julia besides. */
#include "driver/matrix/csv/csv.h"

#include <math.h>
#include <wchar.h>
#include <wctype.h>

enum { INT64_DIGITS = 19, LONGEST_FIELD = 500 /* printing the largest double with %f takes 316 */ };

typedef struct {
    const char *digits; /* NULL for a part that is left out */
    double value;       /* rounded once, to the type's precision */
    bool has_overflowed;
} part;

static char *after_blanks(char *p) { return p + count_blanks(p); }

static char *after_unit(char *p) {
    if (strncmp(p + (*p == '*'), "im", 2) == 0)
        return p + (*p == '*') + 2;
    return is_among(*p, "ijIJ") ? p + 1 : NULL;
}

/* Gives an unsigned real the decimal mark and exponent that strtod knows. It may grow by a byte: Fortran
   writes an exponent of three digits without its letter, as in 0.125-100. */
static void respell(char *p, unsigned *marks) {
    char *mark = p + count_digits(p), *end = mark + (is_among(*mark, ".,") ? 1 + count_digits(mark + 1) : 0);
    const bool is_bare = mark == p + 1 && end - mark > 3 && *mark == '.' && is_among(*end, "+-") &&
                         count_digits(end + 1) == 3 && strchr(" )\n", end[4]);
    if (is_bare)
        memmove(end + 1, end, strlen(end) + 1);
    if (is_bare || is_among(*end, "EdDf"))
        *end = 'e';
    const bool may_group = mark > p && mark <= p + 3 && *p != '0' && end - mark == 4 && *end != 'e';
    if (end > mark) {
        *marks |= *mark == '.' ? HAS_POINT : may_group ? HAS_DOUBTFUL_COMMA : HAS_COMMA;
        *mark = '.';
    }
}

/* Returns its end, or NULL. NumPy's savetxt has written 1+-2j. */
static char *read_real(char *p, part *x, bool in_single, unsigned *marks) {
    p += p[0] == '+' && p[1] == '-';
    const bool is_negative = *p == '-';
    char *end, *digits = after_blanks(p + is_among(*p, "+-"));
    respell(digits, marks);
    const double size = in_single ? strtof(digits, &end) : strtod(digits, &end);
    *x = (part){digits, is_negative ? -size : size, isinf(size) && !isalpha((unsigned char)*digits)};
    return end == digits || is_among(*digits, "+-\n") || is_among(digits[1], "xX") ? NULL : end;
}

/* A line break stands for the comma of a pair, which is no decimal mark. */
static bool read_parts(char *p, part parts[2], bool in_single, unsigned *marks) {
    const bool has_parentheses = *p == '(';
    if (has_parentheses && strchr(p, ',') && !strpbrk(p, "jJ") && !strcasestr(p, "i)") &&
        !strcasestr(p, "i )"))
        *strchr(p, ',') = '\n';
    p = read_real(after_blanks(p + has_parentheses), &parts[0], in_single, marks);
    if (p && after_unit(p)) {
        parts[1] = parts[0], parts[0] = (part){0};
        p = after_unit(p);
    } else if (p && is_among(*after_blanks(p), "\n+-")) {
        const bool is_pair = *after_blanks(p) == '\n';
        p = read_real(after_blanks(after_blanks(p) + is_pair), &parts[1], in_single, marks);
        p = p && !is_pair ? after_unit(p) : p;
    }
    return p && strcmp(after_blanks(p), has_parentheses ? ")" : "") == 0;
}

/* Digits alone are read exactly. But whole numbers are often saved as 3.0e+00. */
static const char *read_integer(part x, int64_t *value) {
    if (x.digits && is_digit(*x.digits) && !is_among(x.digits[count_digits(x.digits)], ".e")) {
        const uint64_t size = strtoull(x.digits, NULL, 10);
        *value = (int64_t)(x.value < 0 ? 0 - size : size);
        return size <= (uint64_t)INT64_MAX + (x.value < 0) ? NULL : "is too large for the type";
    }
    if (!(fabs(x.value) < 0x1p53) || x.value != trunc(x.value))
        return "is not an exact integer";
    *value = (int64_t)x.value;
    return NULL;
}

static NOINLINE const char *read_any(text_span field, brisk_dtype type, any_element *value, unsigned *marks) {
    char text[LONGEST_FIELD + 3], *to = text;
    part parts[2] = {{0}, {0}};
    if (is_empty(field) || field.end - field.start > LONGEST_FIELD)
        return is_empty(field) ? "is empty; write nan for a missing value" : "is too long for a number";
    for (const char *p = field.start; p < field.end; p++) {
        const bool is_minus = !isascii(*p) && strncmp(p, u8"\u2212", 3) == 0;
        if (!is_minus && !isprint((unsigned char)*p) && *p != '\t')
            return "is not a number: it has a character outside printable ASCII";
        *to++ = (char)(is_minus ? '-' : *p);
        p += is_minus ? 2 : 0;
    }
    *to = '\0';
    if (!read_parts(text, parts, is_single(type), marks))
        return "is not a number";
    const double re = parts[0].value, im = parts[1].value;
    const bool may_be_amount = *text == '(' && !is_complex(type); /* such as (1,000) or (1.234,00) */
    if ((*text == '(' && !parts[1].digits) ||
        (may_be_amount && (text[1 + count_digits(text + 1)] == '\n' || strstr(text, "\n00"))))
        return "is ambiguous, since parentheses may mean a negative number; write it without them";
    if (parts[0].has_overflowed || parts[1].has_overflowed)
        return "is too large for the type";
    if (!is_complex(type) && im != 0)
        return "is complex, and the type is not";
    if (type == BRISK_INT64)
        return read_integer(parts[0], &value->integer);
    *value = is_single(type) ? (any_element){.s = {(float)re, (float)im}} : (any_element){.d = {re, im}};
    return NULL;
}

/* Digits alone need no strtod, as long as int64 holds them. */
const char *brisk_csv_number(text_span field, brisk_dtype type, any_element *value, unsigned *marks) {
    const char *const digits = field.start + (*field.start == '-'), *p = digits;
    const int sign = digits > field.start ? -1 : 1;
    uint64_t size = 0;
    for (; is_digit(*p); p++)
        size = 10 * size + (uint64_t)(*p - '0');
    if (p != field.end || p == digits || p - digits > INT64_DIGITS || size > INT64_MAX)
        return read_any(field, type, value, marks);
    *value = type == BRISK_INT64 ? (any_element){.integer = sign * (int64_t)size}
             : is_single(type)   ? (any_element){.s = {(float)sign * (float)size}}
                                 : (any_element){.d = {sign * (double)size}};
    return NULL;
}

/* Spreadsheets translate their errors, so these go by form: #NV, #DIV/0!, #Num!, and a narrow cell's ####. */
static bool is_hash_error(text_span field) {
    const char *p = field.start + strspn(field.start, "#");
    if (p >= field.end || p != field.start + 1)
        return p >= field.end && field.end - field.start > 1;
    bool has_small_letter = false;
    for (; p < field.end && *p != ' ' && *p != ':'; p++)
        has_small_letter |= islower((unsigned char)*p) != 0;
    const unsigned char first = (unsigned char)field.start[1];
    return p - field.start > 2 && (p == field.end || *p != ':') && (isupper(first) || !isascii(first)) &&
           (!has_small_letter || is_among(p[-1], "!?"));
}

bool brisk_csv_is_missing(text_span field) {
    static const char *const words[] = {"",     "NA",   "N/A",  "n.a.",    "<NA>",      "NaT",  "NaNQ",
                                        "NaNS", "null", "none", "missing", "undefined", "#N/A", "#Error"};
    const size_t length = (size_t)(field.end - field.start);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (length == strlen(words[i]) && strncasecmp(field.start, words[i], length) == 0)
            return true;
    const bool is_numbered =
        length > 4 && strncmp(field.end - 4, ":5", 2) == 0 && count_digits(field.end - 2) > 1;
    return is_numbered /* LibreOffice's Err:502, whose word is translated too */ || is_hash_error(field);
}

/* A name has a letter or a percent sign before any digit. iswalpha also takes Arabic and wide digits. */
bool brisk_csv_is_name(text_span field) {
    for (const char *p = field.start; p < field.end;) {
        wchar_t c = (unsigned char)*p; /* which stands, as Latin-1, if the bytes are not UTF-8 */
        p += isascii(c) ? 1 : larger((ptrdiff_t)mbrtowc(&c, p, (size_t)(field.end - p), &(mbstate_t){0}), 1);
        const bool is_numeral = c > 0xf && (c & 0xf) < 10 && wcschr(L"0\u0660\u06f0\uff10", c & ~0xf);
        if (is_numeral || c == '%' || iswalpha((wint_t)c))
            return !is_numeral && !brisk_csv_is_missing(field) && !is_number(field);
    }
    return false;
}
