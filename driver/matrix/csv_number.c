/* One field of a CSV file:

       field    = real | complex | "(" complex ")"
       complex  = real unit | real signed-real unit
       unit     = "i" | "j", in either case
       real     = [sign] (digits [mark digits] [exponent] | "inf" | "infinity" | "nan" ["(" word ")"])

   with blanks allowed around the parts. */
#include "driver/matrix/csv.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Printing the largest double with %f takes 316. */
enum { LONGEST_FIELD = 500 };

/* Where the text of a real number is, or NULL for a part that is left out. */
typedef struct {
    const char *digits;
    bool is_negative;
} real_text;

static char *after_blanks(char *p) { return p + strspn(p, " \t"); }
static size_t count_digits(const char *p) { return strspn(p, "0123456789"); }
static bool is_unit(char c) { return c && strchr("ijIJ", c); }

/* C libraries may write a NaN's kind after it, as in nan(ind). */
static char *after_nan_kind(char *p) {
    if (*p != '(')
        return p;
    char *end = p + 1;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return *end == ')' ? end + 1 : p;
}

/* Returns the end of an unsigned real, or NULL. Makes its decimal mark a point. */
static char *scan_magnitude(char *p, unsigned *marks) {
    static const char *const words[] = {"infinity", "inf", "nan"};
    for (size_t i = 0; isalpha((unsigned char)*p) && i < COUNT_OF(words); i++)
        if (strncasecmp(p, words[i], strlen(words[i])) == 0)
            return tolower(*p) == 'n' ? after_nan_kind(p + strlen(words[i])) : p + strlen(words[i]);
    const size_t whole = count_digits(p);
    char *mark = p + whole, *end = mark;
    if (*mark == '.' || *mark == ',')
        end = mark + 1 + count_digits(mark + 1);
    if (whole == 0 && end <= mark + 1)
        return NULL;
    char *power = tolower(*end) == 'e' ? end + 1 + (end[1] == '+' || end[1] == '-') : NULL;
    const bool may_group = whole >= 1 && whole <= 3 && *p != '0' && end - mark == 4 && !power;
    if (end > mark) {
        *marks |= *mark == '.' ? HAS_POINT : may_group ? HAS_DOUBTFUL_COMMA : HAS_COMMA;
        *mark = '.';
    }
    return power && count_digits(power) ? power + count_digits(power) : end;
}

/* NumPy's savetxt has written 1+-2j. */
static char *scan_real(char *p, real_text *text, unsigned *marks) {
    p += p[0] == '+' && p[1] == '-';
    text->is_negative = *p == '-';
    text->digits = p = after_blanks(p + (*p == '+' || *p == '-'));
    return scan_magnitude(p, marks);
}

static bool scan_number(char *p, real_text parts[2], unsigned *marks) {
    const bool has_parentheses = *p == '(';
    p = scan_real(after_blanks(p + has_parentheses), &parts[0], marks);
    if (p && is_unit(*p)) {
        parts[1] = parts[0];
        parts[0] = (real_text){0};
        p++;
    } else if (p && (*after_blanks(p) == '+' || *after_blanks(p) == '-')) {
        p = scan_real(after_blanks(p), &parts[1], marks);
        p = p && is_unit(*p) ? p + 1 : NULL;
    }
    return p && strcmp(after_blanks(p), has_parentheses ? ")" : "") == 0;
}

/* Rounds once, to the type's precision. */
static bool read_real(real_text text, bool in_single, double *value) {
    const double size = !text.digits ? 0 : in_single ? strtof(text.digits, NULL) : strtod(text.digits, NULL);
    *value = text.is_negative ? -size : size;
    return !text.digits || !isinf(size) || isalpha((unsigned char)*text.digits);
}

/* Digits alone are read exactly. But whole numbers are often saved as 3.0e+00. */
static const char *read_integer(real_text text, double rounded, int64_t *value) {
    const size_t digits = text.digits ? count_digits(text.digits) : 0;
    if (digits > 0 && text.digits[digits] != '.' && tolower(text.digits[digits]) != 'e') {
        const uint64_t size = strtoull(text.digits, NULL, 10);
        *value = (int64_t)(text.is_negative ? 0 - size : size);
        return size <= (uint64_t)INT64_MAX + text.is_negative ? NULL : "is too large for the type";
    }
    if (!(fabs(rounded) < 0x1p53) || rounded != trunc(rounded))
        return "is not an exact integer";
    *value = (int64_t)rounded;
    return NULL;
}

const char *brisk_csv_number(text_span field, brisk_dtype type, any_element *value, unsigned *marks) {
    const size_t length = (size_t)(field.end - field.start);
    char text[LONGEST_FIELD + 1];
    real_text parts[2] = {{0}, {0}};
    double re, im;
    if (length == 0)
        return "is empty; write nan for a missing value";
    if (length > LONGEST_FIELD)
        return "is too long for a number";
    for (size_t i = 0; i < length; i++) {
        if (!isprint((unsigned char)field.start[i]) && field.start[i] != '\t')
            return "is not a number: it has a character outside printable ASCII";
        text[i] = field.start[i];
    }
    text[length] = '\0';
    if (!scan_number(text, parts, marks))
        return "is not a number";
    if (*text == '(' && !parts[1].digits)
        return "is ambiguous, since parentheses may mean a negative number; write it without them";
    if (!read_real(parts[0], is_single(type), &re) || !read_real(parts[1], is_single(type), &im))
        return "is too large for the type";
    if (!is_complex(type) && im != 0)
        return "is complex, and the type is not";
    if (type == BRISK_INT64)
        return read_integer(parts[0], re, &value->integer);
    *value = is_single(type) ? (any_element){.s = {(float)re, (float)im}} : (any_element){.d = {re, im}};
    return NULL;
}

/* Spreadsheets translate their errors, so these go by form: #NV, #DIV/0!, #Num!,
   and #### for a narrow cell. */
static bool is_hash_error(text_span field) {
    const char *p = field.start;
    while (p < field.end && *p == '#')
        p++;
    if (p == field.end || p != field.start + 1)
        return p == field.end && p - field.start > 1;
    bool has_small_letter = false;
    for (; p < field.end && *p != ' ' && *p != ':'; p++)
        has_small_letter |= islower((unsigned char)*p) != 0;
    if (p - field.start < 3 || (p < field.end && *p == ':'))
        return false;
    const unsigned char first = (unsigned char)field.start[1];
    return (isupper(first) || !isascii(first)) && (!has_small_letter || p[-1] == '!' || p[-1] == '?');
}

/* LibreOffice's Err:502, whose word is translated too. */
static bool is_numbered_error(text_span field) {
    const char *end = field.end;
    return end - field.start > 4 && end[-4] == ':' && end[-3] == '5' && isdigit((unsigned char)end[-2]) &&
           isdigit((unsigned char)end[-1]);
}

bool brisk_csv_is_missing(text_span field) {
    static const char *const words[] = {"",     "NA",   "N/A",  "n.a.",    "<NA>",      "NaT",  "NaNQ",
                                        "NaNS", "null", "none", "missing", "undefined", "#N/A", "#Error"};
    const size_t length = (size_t)(field.end - field.start);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (length == strlen(words[i]) && strncasecmp(field.start, words[i], length) == 0)
            return true;
    return is_hash_error(field) || is_numbered_error(field);
}

bool brisk_csv_is_letter(unsigned code) {
    static const unsigned others[][2] = {
        {0x80, 0xb4},     {0xb6, 0xbf},     /* Latin-1's symbols, around the micro sign */
        {0xd7, 0xd7},     {0xf7, 0xf7},     /* times and divide */
        {0x660, 0x66c},   {0x6f0, 0x6f9},   /* Arabic and Persian digits */
        {0x2000, 0x20ff}, {0x3000, 0x303f}, /* spaces, dashes and currencies */
        {0x2150, 0x2205}, {0x2207, 0x2bff}, /* mathematics, around the increment sign */
        {0xfe00, 0xff20}, {0xffe0, 0xffff}, /* wide digits, signs and currencies */
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (code >= others[i][0] && code <= others[i][1])
            return false;
    return code >= 0x80 || isalpha((int)code);
}

/* Takes a character of UTF-8 off the text, or else a byte, as Latin-1. */
static unsigned next_character(text_span *text) {
    const unsigned first = (unsigned char)*text->start++;
    const int more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0;
    unsigned code = more ? first & 0x3fU >> more : first;
    for (int i = 0; i < more; i++) {
        if (i >= text->end - text->start || (text->start[i] & 0xc0) != 0x80)
            return first;
        code = code << 6 | (text->start[i] & 0x3fU);
    }
    text->start += more;
    return code;
}

/* A name has a letter before any digit. A percent sign counts as one. */
bool brisk_csv_is_name(text_span field) {
    any_element value;
    unsigned marks = 0;
    if (brisk_csv_is_missing(field) || !brisk_csv_number(field, BRISK_COMPLEX128, &value, &marks))
        return false;
    while (field.start < field.end && !isdigit((unsigned char)*field.start))
        if (*field.start == '%' || brisk_csv_is_letter(next_character(&field)))
            return true;
    return false;
}
