#include "driver/observe/rivals.h"

#include "driver/observe/observed_call.h"

#include <stdio.h>

/* Under the plain name, or that in either wheel. */
static void ask_openblas(char *text, size_t size, const void *library, const char *topic) {
    for (name_family family = STANDARD_NAMES; family < FAMILY_COUNT; family++) {
        char name[48];
        snprintf(name, sizeof name, "%sopenblas_get_%s%s", family == STANDARD_NAMES ? "" : "scipy_", topic,
                 family == WIDE_WHEEL_NAMES ? "64_" : "");
        const char *(*const ask)(void) = (const char *(*)(void))find_symbol(library, OWN_SCOPE, name);
        if (ask)
            snprintf(text, size, "%s", ask());
    }
}

void brisk_describe_rival(rival *r, counterpart other) {
    r->grade = other.grade;
    snprintf(r->path, sizeof r->path, "%s", SEARCH(other.function).holder.path);
    ask_openblas(r->build, sizeof r->build, other.function, "config");
    ask_openblas(r->kernels, sizeof r->kernels, other.function, "corename");
}

void brisk_list_rival(rival_list *list, counterpart other) {
    static _Atomic(void *) seen[251]; /* spares most calls the search, which takes a lock */
    _Atomic(void *) *const slot = &seen[(uintptr_t)other.function % COUNT_OF(seen)];
    if (!other.function || *slot == other.function)
        return;
    *slot = other.function;
    const char *const path = SEARCH(other.function).holder.path;
    if (!path)
        return;
    const uint64_t key = brisk_key_of_name(path) | 1;
    uint_least64_t found = 0;
    for (int i = 0; i < MOST_RIVALS && found != key; i++) {
        found = 0;
        if (atomic_compare_exchange_strong(&list->keys[i], &found, key)) {
            brisk_describe_rival(&list->each[i], other);
            return;
        }
    }
}
