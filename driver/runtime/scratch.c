#include "driver/runtime/scratch.h"

#include "driver/runtime/thread_key.h"
#include "kernel/hints.h"
#include "kernel/sizes.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

/* From SMALL_BYTES up, scratch is in huge pages where the system allows it. L2 is indexed by physical
   address, so a block that fills half of it conflicts with itself when its pages are scattered. */
#define SMALL_BYTES ((ptrdiff_t)128 << 10)
#define HUGE_PAGE_BYTES ((ptrdiff_t)2 << 20)

typedef struct {
    char *memory;
    ptrdiff_t bytes;
} scratch;

static pthread_key_t key;
static atomic_bool has_key;

static void release(void *own) {
    free(((scratch *)own)->memory);
    free(own);
}

static void make_key(void) { has_key = brisk_make_thread_key(&key, release); }

static scratch *own_scratch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!has_key)
        return NULL;
    scratch *own = pthread_getspecific(key);
    if (!own && (own = calloc(1, sizeof *own)) && pthread_setspecific(key, own) != 0) {
        free(own);
        return NULL;
    }
    return own;
}

char *brisk_allocate_large(ptrdiff_t bytes) {
    const int saved_errno = errno;
    const size_t whole = (size_t)round_up(smaller(bytes, PTRDIFF_MAX - HUGE_PAGE_BYTES), HUGE_PAGE_BYTES);
    char *memory = aligned_alloc(HUGE_PAGE_BYTES, whole);
    if (memory)
        madvise(memory, whole, MADV_HUGEPAGE);
    errno = saved_errno;
    return memory;
}

static void grow(scratch *own, ptrdiff_t bytes) {
    free(own->memory);
    own->memory =
        bytes >= HUGE_PAGE_BYTES ? brisk_allocate_large(bytes) : aligned_alloc(CACHE_LINE, (size_t)bytes);
    own->bytes = own->memory ? bytes : 0;
}

static NOINLINE char *make_room(ptrdiff_t bytes, ptrdiff_t most_in_small_pages) {
    const int saved_errno = errno;
    scratch *own = bytes <= SCRATCH_LIMIT ? own_scratch() : NULL;
    if (own) {
        bytes = bytes > most_in_small_pages ? round_up(bytes, HUGE_PAGE_BYTES) : larger(bytes, SMALL_BYTES);
        if (own->bytes < bytes)
            grow(own, round_up(bytes, CACHE_LINE));
    }
    errno = saved_errno;
    return own ? own->memory : NULL;
}

INLINE char *reserve(ptrdiff_t bytes, ptrdiff_t most_in_small_pages) {
    const scratch *const own = LIKELY(has_key) ? pthread_getspecific(key) : NULL;
    const bool is_enough = own && bytes <= most_in_small_pages && own->bytes >= larger(bytes, SMALL_BYTES);
    return LIKELY(is_enough) ? own->memory : make_room(bytes, most_in_small_pages);
}

char *brisk_scratch(ptrdiff_t bytes) { return reserve(bytes, SMALL_BYTES); }

char *brisk_modest_scratch(ptrdiff_t bytes) { return reserve(bytes, MODEST_SCRATCH); }
