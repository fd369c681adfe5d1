/* From a file to its text, and from the table to the back end. */
#include "driver/matrix/csv/csv.h"

#include <sys/stat.h>
#include <uchar.h>

enum { FIRST_READ_BYTES = 4096 }; /* from a pipe, whose size is unknown */

typedef struct {
    char *bytes;
    size_t length;
} file_contents;

/* It is made once, and kept. A system without it still reads and writes ASCII. */
locale_t brisk_enter_locale(brisk_context *context) {
    static _Atomic(locale_t) kept;
    if (!kept)
        kept = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t chosen = kept ? kept : newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return REQUIRE(context, chosen, BRISK_NO_MEMORY, "out of memory") ? uselocale(chosen) : (locale_t)0;
}

static file_contents read_all(brisk_context *context, FILE *file, const char *path) {
    file_contents all = {0};
    struct stat facts;
    size_t expected =
        fstat(fileno(file), &facts) == 0 && facts.st_size > 0 ? (size_t)facts.st_size : FIRST_READ_BYTES;
    while (REQUIRE(context, (all.length ? all.length : expected) <= BRISK_MAX_CSV_BYTES, BRISK_FILE_ERROR,
                   "%.400s is over the limit of %td bytes", path, (ptrdiff_t)BRISK_MAX_CSV_BYTES) &&
           !feof(file)) {
        char *grown = realloc(all.bytes, expected + 2);
        all.bytes = grown ? grown : all.bytes;
        if (!REQUIRE(context, grown, BRISK_NO_MEMORY, "%.400s: out of memory", path))
            break;
        all.length += fread(all.bytes + all.length, 1, expected + 1 - all.length, file);
        all.bytes[all.length] = '\0';
        (void)REQUIRE(context, !ferror(file), BRISK_FILE_ERROR, "cannot read %.400s: %m", path);
        expected = (size_t)smaller(2 * (ptrdiff_t)expected, BRISK_MAX_CSV_BYTES);
    }
    return all;
}

/* Frees a text of UTF-16 with its byte-order mark, and returns it in UTF-8. iconv would load a module, which
   a static program cannot. */
static file_contents from_utf16(brisk_context *context, file_contents all) {
    const unsigned char *bytes = (const unsigned char *)all.bytes;
    const bool is_little = *bytes == 0xff;
    file_contents text = {calloc(all.length / 2 + 1, 3), 0};
    mbstate_t state = {0};
    (void)REQUIRE(context, text.bytes, BRISK_NO_MEMORY, "out of memory");
    for (size_t i = 2; text.bytes && i + 1 < all.length; i += 2) {
        const char16_t unit = (char16_t)(bytes[i + is_little] << 8 | bytes[i + !is_little]);
        const size_t length = c16rtomb(text.bytes + text.length, unit, &state);
        text.length += length == (size_t)-1 ? 1 : length; /* what is no character stays a zero byte */
    }
    free(all.bytes);
    return text;
}

array brisk_csv_load(brisk_context *context, const char *path, brisk_dtype type, const brisk_csv_desc *desc) {
    FILE *file = fopen(path, "rbe");
    if (!REQUIRE(context, file, file_status(), "cannot read %.400s: %m", path))
        return (array){0};
    file_contents all = read_all(context, file, path);
    fclose(file);
    const locale_t previous = all.bytes ? brisk_enter_locale(context) : (locale_t)0;
    if (previous && (strncmp(all.bytes, "\xff\xfe", 2) == 0 || strncmp(all.bytes, "\xfe\xff", 2) == 0))
        all = from_utf16(context, all);
    array table = {0};
    if (all.bytes && is_sound(context)) {
        const char *start = all.bytes + (strncmp(all.bytes, u8"\ufeff", 3) == 0 ? 3 : 0);
        table = brisk_csv_table(context, (text_span){start, all.bytes + all.length}, path, type, desc);
    }
    uselocale(previous);
    free(all.bytes);
    const array result = brisk_array_upload(context, &table);
    free(table.data);
    return result;
}
