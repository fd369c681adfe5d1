/* Each thread's message about its last failed call of an extension. */
#ifndef BRISK_ERROR_H
#define BRISK_ERROR_H

#include "briskblas.h"

/* Keeps the message, and returns the status. */
__attribute__((format(printf, 2, 3))) brisk_status brisk_fail(brisk_status status, const char *format, ...);

const char *brisk_failure_message(void);

/* Around work whose failure is not the caller's: its message must outlive that. */
void *brisk_set_failure_aside(void);
void brisk_restore_failure(void *aside);

#endif
