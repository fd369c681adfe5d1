/* From a file to its text, and from the table to the back end. */
#include "driver/matrix/csv.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FIRST_READ_BYTES = 4096 }; /* from a pipe, whose size is unknown */

typedef struct {
    char *bytes;
    size_t length;
} file_contents;

static bool is_within_limit(brisk_context *context, const char *path, size_t bytes) {
    return REQUIRE(context, bytes <= BRISK_MAX_CSV_BYTES, BRISK_FILE_ERROR,
                   "%.400s is over the limit of %td bytes", path, (ptrdiff_t)BRISK_MAX_CSV_BYTES);
}

static file_contents read_all(brisk_context *context, FILE *file, const char *path) {
    file_contents all = {0};
    struct stat facts;
    size_t expected =
        fstat(fileno(file), &facts) == 0 && facts.st_size > 0 ? (size_t)facts.st_size : FIRST_READ_BYTES;
    while (is_within_limit(context, path, all.length ? all.length : expected) && !feof(file)) {
        char *grown = realloc(all.bytes, expected + 1);
        all.bytes = grown ? grown : all.bytes;
        if (!REQUIRE(context, grown, BRISK_NO_MEMORY, "%.400s: out of memory", path))
            break;
        all.length += fread(all.bytes + all.length, 1, expected + 1 - all.length, file);
        if (!REQUIRE(context, !ferror(file), BRISK_FILE_ERROR, "cannot read %.400s: %m", path))
            break;
        expected = (size_t)smaller(2 * (ptrdiff_t)expected, BRISK_MAX_CSV_BYTES);
    }
    return all;
}

/* Drops a byte-order mark. UTF-16 becomes UTF-8 in place. Beyond ASCII it matters only what is a letter, so
   one letter and one symbol, of two bytes each, stand for the rest. */
static text_span decoded(file_contents all) {
    const unsigned char *bytes = (const unsigned char *)all.bytes;
    const bool is_little = all.length >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0;
    const bool is_big = all.length >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0;
    if (!is_little && !is_big)
        return (text_span){all.bytes + (all.length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0),
                           all.bytes + all.length};
    char *to = all.bytes;
    for (size_t i = 2; i + 1 < all.length; i += 2) {
        const unsigned code = (unsigned)bytes[i + is_little] << 8 | bytes[i + is_big];
        if (code < 0x80)
            *to++ = (char)code;
        else
            to = mempcpy(to, brisk_csv_is_letter(code) ? "\xc3\xa9" : "\xc2\xa4", 2);
    }
    return (text_span){all.bytes, to};
}

array brisk_csv_load(brisk_context *context, const char *path, brisk_dtype type) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        brisk_fail_operation(context, file_status(), "cannot read %.400s: %m", path);
        return (array){0};
    }
    const file_contents all = read_all(context, file, path);
    fclose(file);
    const locale_t previous = enter_c_locale(context);
    const array table = previous ? brisk_csv_table(context, decoded(all), path, type) : (array){0};
    leave_c_locale(previous);
    free(all.bytes);
    const array result = brisk_array_upload(context, &table);
    free(table.data);
    return result;
}
