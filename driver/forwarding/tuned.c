#include "driver/forwarding/tuned.h"

#include "driver/runtime/machine.h"
#include "driver/threads/threads.h"
#include "driver/wisdom/wisdom.h"

#include <stdatomic.h>

const char *const brisk_tuned_names[TUNED_COUNT] = {
    "skinny", "packed", "syrk", "syr2k", "trmm",  "trsm", "getrf", "potrf", "getrs", "getri", "geqrf",
    "sytrd",  "gebrd",  "gemv", "ger",   "gecon", "symv", "syr",   "syr2",  "trmv",  "trsv"};

static void write_key(text_builder *key, tuned_case c) {
    const bool is_gemm = c.route <= TUNED_PACKED;
    brisk_wisdom_begin_key(key, is_gemm ? "gemm" : "blas");
    append(key, " threads=%d type=%c %s=%s fallback=%s", c.threads, letter_of_type(c.type),
           is_gemm ? "route" : "routine", brisk_tuned_names[c.route],
           c.grade == GRADE_OPENBLAS ? "openblas" : "other");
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
    static atomic_uint_least64_t kept[TYPE_COUNT][TUNED_COUNT][2]; /* | edition | threads | known | wins | */
    atomic_uint_least64_t *slot = &kept[c.type][c.route][c.grade == GRADE_OPENBLAS];
    const uint64_t stamp = (uint64_t)brisk_wisdom_edition() << THREAD_BITS | (uint64_t)c.threads,
                   old = atomic_load(slot);
    if (old >> 2 * SIZE_CLASSES == stamp)
        return (tuning){(unsigned)(old >> SIZE_CLASSES) & ALL_CLASSES, (unsigned)old & ALL_CLASSES};
    const tuning found = brisk_recall_tuning(c);
    atomic_store(slot, (stamp << SIZE_CLASSES | found.known) << SIZE_CLASSES | found.wins);
    return found;
}

unsigned brisk_standing(const large_call *call) {
    const bool is_timed = brisk_active_kernels->is_timed_large && call->threads <= TIMED_THREADS;
    unsigned standing =
        BEATS_PLAIN | (is_timed ? call->expected : 0) | (call->threads > 1 ? USES_THREADS : 0);
    if (!brisk_wisdom_start())
        return standing;
    int size = 0;
    while (size < SIZE_CLASSES - 1 && call->work > (ptrdiff_t)1 << class_exponent(call->route, size))
        size++;
    const int limit = brisk_thread_limit();
    for (int is_openblas = 0; is_openblas < 2; is_openblas++) {
        const library_grade grade = is_openblas ? GRADE_OPENBLAS : GRADE_OTHER;
        const tuning found = tuning_of((tuned_case){call->type, call->route, grade, limit});
        if (found.known >> size & 1)
            standing = (standing & ~(1U << grade)) | (found.wins >> size & 1) << grade;
    }
    return standing;
}
