#include "scarcity.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator
void *__libc_memalign(size_t alignment, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);
void __libc_free(void *memory);
// NOLINTEND(bugprone-reserved-identifier)

scarcity resources = {.allocations_left = -1};

static void *held(void *memory) {
    const long bytes = (long)malloc_usable_size(memory),
               now = atomic_fetch_add(&resources.bytes_held, bytes) + bytes;
    if (now > resources.most_bytes_held)
        resources.most_bytes_held = now;
    return memory;
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    resources.allocations++;
    if (resources.allocations_left == 0) {
        resources.refusals++;
        errno = ENOMEM;
        return NULL;
    }
    if (resources.allocations_left > 0)
        resources.allocations_left--;
    return held(__libc_memalign(alignment, bytes));
}

void *malloc(size_t bytes) { return aligned_alloc(16, bytes); }

void *calloc(size_t count, size_t bytes) {
    void *memory = aligned_alloc(16, count * bytes);
    return memory ? memset(memory, 0, count * bytes) : NULL;
}

void *realloc(void *memory, size_t bytes) {
    resources.bytes_held -= (long)malloc_usable_size(memory);
    return held(__libc_realloc(memory, bytes));
}

void free(void *memory) {
    resources.bytes_held -= (long)malloc_usable_size(memory);
    __libc_free(memory);
}

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
    if (!resources.refuses_threads)
        return ((create_function *)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, start, argument);
    resources.refusals++;
    return EAGAIN;
}
