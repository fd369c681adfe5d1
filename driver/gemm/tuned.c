#include "driver/gemm/tuned.h"

#include "driver/runtime/threads.h"
#include "driver/runtime/wisdom.h"

#include <stdatomic.h>

static void write_key(text_builder *key, tuned_case c) {
    brisk_wisdom_begin_key(key, "gemm");
    append(key, " threads=%d type=%c route=%s fallback=%s", c.threads, "sdcz"[c.type],
           brisk_route_names[c.route], c.grade == GRADE_OPENBLAS ? "openblas" : "other");
}

bool brisk_remember_tuning(tuned_case c, unsigned wins) {
    char line[WISDOM_LINE_BYTES];
    text_builder record = {line, sizeof line, 0};
    write_key(&record, c);
    append(&record, " : wins=%u effort=%d", wins, BRISK_MEASURE);
    brisk_wisdom_start();
    return brisk_wisdom_add(line, true);
}

int brisk_recall_tuning(tuned_case c) {
    char line[WISDOM_LINE_BYTES];
    int wins = -1;
    write_key(&(text_builder){line, sizeof line, 0}, c);
    if (brisk_wisdom_start() && brisk_wisdom_find(line) && brisk_wisdom_value(line, "wins", &wins))
        wins &= (1 << SIZE_CLASSES) - 1;
    return wins;
}

/* Finding a record takes a microsecond, so each answer is kept until the wisdom or the thread limit changes.
 */
static int wins_of(tuned_case c) {
    enum { ANSWER_BITS = 8, THREAD_BITS = 16 };
    static atomic_uint_least64_t kept[TYPE_COUNT][2][2];
    atomic_uint_least64_t *slot = &kept[c.type][c.route == ROUTE_PACKED][c.grade == GRADE_OPENBLAS];
    const uint64_t stamp = (uint64_t)brisk_wisdom_edition() << THREAD_BITS | (uint64_t)c.threads,
                   old = atomic_load(slot);
    if (old >> ANSWER_BITS == stamp)
        return (int)(old & ((1 << ANSWER_BITS) - 1)) - 1;
    const int wins = brisk_recall_tuning(c);
    atomic_store(slot, stamp << ANSWER_BITS | (uint64_t)(wins + 1));
    return wins;
}

int brisk_tuned_verdict(element_type type, route_id route, library_grade grade, const gemm_problem *p) {
    if (route == ROUTE_DIRECT || !brisk_wisdom_start())
        return -1;
    const int wins = wins_of((tuned_case){type, route, grade, brisk_thread_limit()});
    const ptrdiff_t work = capped_product(capped_product(p->m, p->n), p->terms.k);
    int size = 0;
    while (size < SIZE_CLASSES - 1 && work > (ptrdiff_t)1 << (21 + 3 * size))
        size++;
    return wins < 0 ? -1 : wins >> size & 1;
}
