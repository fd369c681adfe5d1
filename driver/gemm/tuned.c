#include "driver/gemm/tuned.h"

#include "driver/threads/threads.h"
#include "driver/wisdom/wisdom.h"

#include <stdatomic.h>

static void write_key(text_builder *key, tuned_case c) {
    brisk_wisdom_begin_key(key, "gemm");
    append(key, " threads=%d type=%c route=%s fallback=%s", c.threads, letter_of_type(c.type),
           brisk_route_names[c.route], c.grade == GRADE_OPENBLAS ? "openblas" : "other");
}

bool brisk_remember_tuning(tuned_case c, tuning found) {
    char line[WISDOM_LINE_BYTES];
    text_builder record = {line, sizeof line, 0};
    write_key(&record, c);
    append(&record, " : known=%u wins=%u effort=%d", found.known, found.wins, BRISK_MEASURE);
    brisk_wisdom_start();
    return brisk_wisdom_add(line, true);
}

enum { ALL_CLASSES = (1 << SIZE_CLASSES) - 1 };

tuning brisk_recall_tuning(tuned_case c) {
    char line[WISDOM_LINE_BYTES];
    int known = 0, wins = 0;
    write_key(&(text_builder){line, sizeof line, 0}, c);
    if (brisk_wisdom_start() && brisk_wisdom_find(line) && brisk_wisdom_value(line, "wins", &wins))
        brisk_wisdom_value(line, "known", &known);
    return (tuning){(unsigned)known & ALL_CLASSES, (unsigned)wins & ALL_CLASSES};
}

/* Finding a record takes a microsecond, so an answer is kept until wisdom or the thread limit changes. */
static tuning tuning_of(tuned_case c) {
    enum { THREAD_BITS = 16 };
    static atomic_uint_least64_t kept[TYPE_COUNT][2][2]; /* | edition | threads | known | wins | */
    atomic_uint_least64_t *slot = &kept[c.type][c.route == ROUTE_PACKED][c.grade == GRADE_OPENBLAS];
    const uint64_t stamp = (uint64_t)brisk_wisdom_edition() << THREAD_BITS | (uint64_t)c.threads,
                   old = atomic_load(slot);
    if (old >> 2 * SIZE_CLASSES == stamp)
        return (tuning){(unsigned)(old >> SIZE_CLASSES) & ALL_CLASSES, (unsigned)old & ALL_CLASSES};
    const tuning found = brisk_recall_tuning(c);
    atomic_store(slot, (stamp << SIZE_CLASSES | found.known) << SIZE_CLASSES | found.wins);
    return found;
}

int brisk_tuned_verdict(element_type type, route_id route, library_grade grade, const gemm_problem *p) {
    if (route == ROUTE_DIRECT || !brisk_wisdom_start())
        return -1;
    const tuning found = tuning_of((tuned_case){type, route, grade, brisk_thread_limit()});
    const ptrdiff_t work = capped_product(capped_product(p->m, p->n), p->terms.k);
    int size = 0;
    while (size < SIZE_CLASSES - 1 && work > (ptrdiff_t)1 << (21 + 3 * size))
        size++;
    return found.known >> size & 1 ? (int)(found.wins >> size & 1) : -1;
}
