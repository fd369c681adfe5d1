/* For `briskblas verify`: the caller's own library repeats a call on copies of its outputs, and the row's
   judge compares the results with ours. */
#ifndef BRISK_SECOND_OPINION_H
#define BRISK_SECOND_OPINION_H

#include "interface/entry/row.h"

typedef struct {
    const routine_row *row;
    const arrival *in;
    void *function; /* the other library's */
    char *copies;
    evidence all[MOST_ARGUMENTS];
} second_opinion;

/* Copies the outputs, so call it before our routine overwrites them. Returns false, and needs no more, if the
   arguments are bad, there is nothing to compute, no library has the routine, or memory has run out. */
bool brisk_prepare_opinion(second_opinion *o, const routine_row *row, const arrival *in,
                           const call_site *site);

/* Call it after our routine. Runs the other library and the judge, if the opinion is still wanted, and frees
   the copies. The caller's floating-point flags and errno stay as they were. */
verdict brisk_ask_opinion(second_opinion *o, bool is_wanted);

#endif
