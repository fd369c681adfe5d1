/* Each thread's message about its last failed call of an extension. */
#ifndef BRISK_ERROR_H
#define BRISK_ERROR_H

#include "briskblas.h"

/* Keeps the message, and returns the status. */
__attribute__((format(printf, 2, 3))) brisk_status brisk_fail(brisk_status status, const char *format, ...);

const char *brisk_failure_message(void);

#endif
