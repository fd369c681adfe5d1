#include "driver/runtime/error.h"

#include "driver/runtime/thread_key.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 512 };

static const char no_room[] = "out of memory";
static pthread_key_t key;
static bool has_key;

static void release(void *message) {
    if (message != no_room)
        free(message);
}

static void make_key(void) { has_key = brisk_make_thread_key(&key, release); }

static char *own_message(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    return has_key ? pthread_getspecific(key) : NULL;
}

/* The new text gets new memory, so that it may quote the old. */
brisk_status brisk_fail(brisk_status status, const char *format, ...) {
    char *old = own_message(), *message = has_key ? malloc(MESSAGE_BYTES) : NULL;
    if (message) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(message, MESSAGE_BYTES, format, arguments);
        va_end(arguments);
    }
    release(has_key && pthread_setspecific(key, message ? message : no_room) == 0 ? old : message);
    return status;
}

const char *brisk_failure_message(void) {
    const char *message = own_message();
    return message ? message : "";
}

void *brisk_set_failure_aside(void) {
    char *message = own_message();
    if (message)
        pthread_setspecific(key, NULL);
    return message;
}

void brisk_restore_failure(void *aside) {
    char *newer = own_message();
    if (newer != aside)
        pthread_setspecific(key, aside);
    release(newer);
}
