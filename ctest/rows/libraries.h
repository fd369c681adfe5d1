/* The libraries that the test driver calls. It links none, so that none can reach another's routines. */
#ifndef TEST_LIBRARIES_H
#define TEST_LIBRARIES_H

typedef enum { BRISKBLAS, REFERENCE, OPENBLAS, LIBRARY_COUNT } library_id;

void open_briskblas(void);
void open_peers(void);

/* The pattern has %s for the routine. NULL if the library is not installed, or lacks that name. */
void *function_in(library_id library, const char *pattern, const char *routine);

#endif
