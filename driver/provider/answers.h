/* Remembers what has been found out about the code that calls us, for no longer than it holds. */
#ifndef BRISK_ANSWERS_H
#define BRISK_ANSWERS_H

#include "kernel/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

/* How long an answer holds: while the caller is loaded; until any library is, which takes a lock to check; as
   that, for a caller whose unloading we would not hear of; or not at all, since the loader was busy. */
enum { WHILE_LOADED, UNTIL_ANY_LOAD, UNTIL_ANY_CHANGE, ONLY_NOW };

typedef struct {
    void *function;
    unsigned number, lifetime;
} answer;

typedef answer question(const void *caller, const void *subject);

enum { ANSWER_BITS = 13, ANSWER_SLOTS = 1 << ANSWER_BITS, CODE_PAGE_BITS = 12, PAGES = 1024 };

/* A hash table that is written under brisk_hold_objects and read without a lock. A slot counts only in the
   era that filled it, so a new era empties the table. An owner is a page of code, or a whole object. */
typedef struct {
    _Atomic(void *) owner, subject, function;
    atomic_uint era, number, lifetime;
} answer_slot;
extern INTERNAL answer_slot brisk_answers[ANSWER_SLOTS];
extern INTERNAL atomic_uint brisk_era;

/* Returns NULL if the key is there, and else the empty slot where it belongs. */
INLINE answer_slot *recall(const void *owner, const void *subject, answer *a) {
    const unsigned now = brisk_era;
    const uint64_t hash = ((uintptr_t)owner + (uintptr_t)subject) * 0x9e3779b97f4a7c15;
    for (size_t i = (size_t)(hash >> (64 - ANSWER_BITS));; i = (i + 1) % ANSWER_SLOTS) {
        answer_slot *s = &brisk_answers[i];
        if (!LIKELY(s->era == now))
            return s;
        if (!LIKELY(s->owner == owner) || !LIKELY(s->subject == subject))
            continue;
        *a = (answer){s->function, s->number, s->lifetime};
        if (LIKELY(brisk_era == now))
            return NULL;
    }
}

/* A page goes by its last address, which is odd and so stands for no object. */
INLINE const void *page_of(const void *code) {
    return (void *)((uintptr_t)code | ((1 << CODE_PAGE_BITS) - 1));
}

INLINE bool is_answered(const void *caller, const void *subject, answer *a) {
    return !recall(page_of(caller), subject, a) && LIKELY(a->lifetime == WHILE_LOADED);
}

/* What `work_out` gives for the caller's object. The subject is any address that tells questions apart. */
answer brisk_find_out(const void *caller, const void *subject, question *work_out);

INLINE answer answer_for(const void *caller, const void *subject, question *work_out) {
    answer a;
    return is_answered(caller, subject, &a) ? a : brisk_find_out(caller, subject, work_out);
}

/* Two quicker tables, which are emptied with the answers. provider.h says what they hold. */
extern INTERNAL atomic_uintptr_t brisk_narrow_pages[PAGES], brisk_call_widths[PAGES];

#endif
