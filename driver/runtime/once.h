/* Set-up that runs at the first call that needs it. */
#ifndef BRISK_ONCE_H
#define BRISK_ONCE_H

#include "kernel/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    atomic_bool is_done; /* cheaper to ask than the C library */
    pthread_once_t control;
} one_time;

#define ONCE_NOT_YET                                                                                         \
    { false, PTHREAD_ONCE_INIT }

/* Leaves errno as it was. */
INLINE void run_once(one_time *o, void (*set_up)(void)) {
    if (LIKELY(atomic_load_explicit(&o->is_done, memory_order_acquire)))
        return;
    const int saved_errno = errno;
    pthread_once(&o->control, set_up);
    errno = saved_errno;
    atomic_store_explicit(&o->is_done, true, memory_order_release);
}

#endif
