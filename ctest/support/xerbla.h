/* A program's own xerbla_, which the library must prefer to any other. */
#ifndef TEST_XERBLA_H
#define TEST_XERBLA_H

/* The last report, as "DGEMM :8", or "" if there has been none since the last time of asking. */
const char *take_xerbla_report(void);

#endif
