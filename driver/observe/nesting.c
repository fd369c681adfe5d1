#include "driver/observe/nesting.h"

#include "driver/runtime/once.h"
#include "driver/runtime/thread_key.h"

static pthread_key_t key;
static atomic_bool has_key;

static void make_key(void) { has_key = brisk_make_thread_key(&key, NULL); }

nesting brisk_nesting(nesting here) {
    const nesting outer = has_key ? (nesting)pthread_getspecific(key) : NOT_NESTED;
    if (outer == NOT_NESTED || here + 1 < outer)
        return outer;
    brisk_set_nesting(NOT_NESTED);
    return NOT_NESTED;
}

void brisk_set_nesting(nesting n) {
    static one_time once = ONCE_NOT_YET;
    run_once(&once, make_key);
    if (has_key)
        (void)pthread_setspecific(key, (void *)n);
}
