/* The little that the library ever prints, all of it on stderr. */
#ifndef BRISK_REPORT_H
#define BRISK_REPORT_H

#include <stdint.h>

/* Prints "briskblas: ", the text and a newline in one write, so that threads do not mix their lines. */
__attribute__((format(printf, 1, 2))) void brisk_report(const char *format, ...);

/* A monotonic clock. Like all bookkeeping here it is in integers, to leave the caller's floating-point flags.
 */
int64_t brisk_nanoseconds(void);

#endif
