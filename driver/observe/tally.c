#include "driver/observe/tally.h"

#include "driver/runtime/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

tally *brisk_open_tally(void) {
    const char *path = brisk_variable(TALLY_VARIABLE);
    const int file = path ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0) /* a process may outlive the command */
        return NULL;
    struct stat facts;
    tally *table = fstat(file, &facts) == 0 && facts.st_size == (off_t)sizeof *table
                       ? mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    if (table == MAP_FAILED)
        return NULL;
    if (strncmp(table->signature, TALLY_SIGNATURE, sizeof table->signature) == 0)
        return table;
    munmap(table, sizeof *table);
    return NULL;
}

/* Finds or claims a row without a lock, which a killed process could keep. NULL if none nearby is free. */
static tally_row *row_for(tally_row *rows, size_t count, size_t tries, const char *text, route_id route) {
    uint64_t key = 0xcbf29ce484222325U + route;
    for (const char *c = text; *c; c++)
        key = (key ^ (unsigned char)*c) * 0x100000001b3U;
    key |= 1;
    for (size_t i = 0; i < tries; i++) {
        tally_row *row = &rows[((key >> 32) + i) % count];
        uint_least64_t found = atomic_load(&row->key);
        if (found == 0 && atomic_compare_exchange_strong(&row->key, &found, key)) {
            append(&(text_builder){row->text, sizeof row->text, 0}, "%s", text);
            row->route = route; // NOLINT(clang-analyzer-core.NullDereference): it is in the table
            atomic_store(&row->is_described, true);
            return row;
        }
        if (found == key)
            return row;
    }
    return NULL;
}

void brisk_count_call(tally *table, const char *text, call_outcome outcome, int64_t nanoseconds) {
    enum { NEARBY_ROWS = 16 };
    tally_row *row = row_for(table->rows, SHAPE_ROWS, NEARBY_ROWS, text, outcome.route);
    if (!row) {
        char others[TALLY_TEXT_BYTES];
        append(&(text_builder){others, sizeof others, 0}, "%.*s (other shapes)", (int)strcspn(text, " "),
               text);
        row = row_for(table->rows + SHAPE_ROWS, ROUTINE_ROWS, ROUTINE_ROWS, others, outcome.route);
    }
    if (!row)
        return;
    atomic_fetch_add(&row->calls, 1);
    atomic_fetch_add(&row->nanoseconds, nanoseconds);
    if (outcome.verdict.kind != UNCHECKED)
        atomic_fetch_add(&row->checked, 1);
    if (outcome.verdict.kind == DIFFERS && atomic_fetch_add(&row->differing, 1) == 0)
        row->first_difference = outcome.verdict;
}
