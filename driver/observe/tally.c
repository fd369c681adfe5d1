#include "driver/observe/tally.h"

#include "driver/runtime/variables.h"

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

enum {
    NEARBY_ROWS = 16,   /* where a shape may lie: more would fill the table better, and search it longer */
    SAMPLE_PERIOD = 64, /* timing the counting costs half as much again, so it is done this rarely */
};

typedef struct {
    tally_row *row; /* NULL if none is free */
    bool is_new;
} found_row;

/* Finds or claims a row without a lock, which a killed process could keep. */
INLINE found_row find_row(tally_row *rows, uint64_t count, uint64_t tries, uint64_t hash) {
    const uint64_t key = hash | 1, home = (key >> 32) * count >> 32;
    for (uint64_t i = 0; i < tries; i++) {
        tally_row *row = &rows[(home + i) % count];
        uint_least64_t found = atomic_load_explicit(&row->key, memory_order_relaxed);
        if (found == 0 && atomic_compare_exchange_strong(&row->key, &found, key))
            return (found_row){row, true};
        if (found == key)
            return (found_row){row, false};
    }
    return (found_row){NULL, false};
}

NOINLINE static void describe_row(tally_row *row, const call_shape *shape, route_id route,
                                  bool is_for_others) {
    text_builder text = {row->text.shape, sizeof row->text.shape, 0};
    if (is_for_others)
        append(&text, "(other shapes)");
    else
        shape->describe(&text, shape->integers, shape->context);
    append(&(text_builder){row->text.routine, sizeof row->text.routine, 0}, "%s", shape->routine);
    row->route = route;
    atomic_store(&row->is_described, true);
}

static tally_row *row_for(tally *table, const call_shape *shape, route_id route) {
    const uint64_t routine_key = mix_into_key(shape->routine_key, route);
    uint64_t key = routine_key;
    for (int i = 0; i < shape->count; i++)
        key = mix_into_key(key, (uint64_t)shape->integers[i]);
    found_row found = find_row(table->rows, SHAPE_ROWS, NEARBY_ROWS, key);
    const bool is_for_others = !found.row;
    if (is_for_others)
        found = find_row(table->rows + SHAPE_ROWS, ROUTINE_ROWS, ROUTINE_ROWS, routine_key);
    if (found.row && found.is_new)
        describe_row(found.row, shape, route, is_for_others);
    return found.row;
}

/* Returns the value before. */
static int64_t add_to(atomic_int_least64_t *counter, int64_t amount) {
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

int brisk_count_call(tally *table, const call_outcome *outcome, const call_shape *shape, call_time time) {
    tally_row *row = row_for(table, shape, outcome->route);
    if (!row)
        return 0;
    const int64_t earlier_calls = add_to(&row->calls, 1);
    if (time.amount > 0) /* a thread may have moved to a core whose ticks lag */
        add_to(&row->time[time.unit], time.amount);
    if (outcome->verdict.kind != UNCHECKED)
        add_to(&row->checked, 1);
    if (outcome->verdict.kind == DIFFERS && add_to(&row->differing, 1) == 0)
        row->first_difference = outcome->verdict;
    if (outcome->verdict.kind == FLIPPED)
        add_to(&row->flipped, 1);
    /* A row's first call makes its text, so it is like no other. */
    return earlier_calls == 0 ? 1 : earlier_calls % SAMPLE_PERIOD == SAMPLE_PERIOD / 2 ? SAMPLE_PERIOD : 0;
}
