/* A pointer for each thread. It is no thread-local variable, since the loader ends the process when it cannot
   allocate one of those. */
#ifndef BRISK_THREAD_KEY_H
#define BRISK_THREAD_KEY_H

#include <pthread.h>
#include <stdbool.h>

/* pthread_key_create, in the form that is safe in a static program. */
bool brisk_make_thread_key(pthread_key_t *key, void (*release)(void *));

#endif
