#include "driver/wisdom/wisdom_line.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789", name_letters[] = "abcdefghijklmnopqrstuvwxyz_";
enum { MOST_DIGITS = 9 }; /* of a number, which so fits an int */

static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

/* Past a number that ends its word, or NULL. */
static const char *after_number(const char *text) {
    const size_t length = strspn(text, digits);
    return length > 0 && length <= MOST_DIGITS && (text[length] == ' ' || text[length] == '\0')
               ? text + length
               : NULL;
}

/* One or more of " name=number". */
static bool are_values(const char *text) {
    do {
        const size_t length = strspn(text + 1, name_letters);
        text = length > 0 && text[1 + length] == '=' ? after_number(text + 2 + length) : NULL;
    } while (text && *text);
    return text;
}

/* Copies the words, as many as fit. Returns whether they all did. */
static bool copy_words(char *to, const char *from, const char *end) {
    size_t length = 0;
    for (; from < end && length < WISDOM_LINE_BYTES - 1; from++) {
        if (!is_space(*from))
            to[length++] = (char)(*from > ' ' && *from <= '~' ? *from : '\1');
        else if (length > 0 && to[length - 1] != ' ')
            to[length++] = ' ';
    }
    to[length > 0 && to[length - 1] == ' ' ? length - 1 : length] = '\0';
    return from == end;
}

static line_kind classify(wisdom_line *line) {
    const bool fits = copy_words(line->text, line->raw, line->raw + line->raw_length);
    const char *text = line->text, *colon = strstr(text, " : ");
    if (*text == '\0' || *text == '#')
        return *text ? LINE_COMMENT : LINE_BLANK;
    const long version = after_number(text) ? strtol(text, NULL, 10) : 0;
    if (version > WISDOM_VERSION)
        return LINE_NEWER;
    if (!fits)
        return LINE_TOO_LONG;
    if (line->raw[line->raw_length - 1] != '\n')
        return LINE_CUT_SHORT;
    if (version != WISDOM_VERSION || !colon || strchr(text, '\1') || !are_values(colon + 2))
        return LINE_MALFORMED;
    return LINE_RECORD;
}

void brisk_wisdom_read_line(wisdom_line *line, const char **at, const char *end) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *start = *at, *newline = memchr(start, '\n', (size_t)(end - start));
    *at = newline ? newline + 1 : end;
    if (*at - start >= 3 && memcmp(start, byte_order_mark, 3) == 0)
        start += 3;
    line->raw = start;
    line->raw_length = (size_t)(*at - start);
    line->kind = classify(line);
}

bool brisk_wisdom_value(const char *record, const char *name, int *value) {
    const size_t length = strlen(name);
    for (const char *space = strstr(record, " : ") + 2; space; space = strchr(space + 1, ' ')) {
        if (strncmp(space + 1, name, length) == 0 && space[1 + length] == '=') {
            *value = (int)strtol(space + 2 + length, NULL, 10);
            return true;
        }
    }
    return false;
}
