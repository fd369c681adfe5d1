/* The library's warnings and traces, on stderr, and its clock. */
#ifndef BRISK_REPORT_H
#define BRISK_REPORT_H

#include <stdint.h>

/* Prints "briskblas: ", the text and a newline in one write, so that threads do not mix their lines. */
__attribute__((format(printf, 1, 2))) void brisk_report(const char *format, ...);

/* A monotonic clock. It is in integers, like all bookkeeping here, so as to raise no floating-point flag. */
int64_t brisk_nanoseconds(void);

#endif
