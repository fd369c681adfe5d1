/* ger on long columns, in the widest vectors. */
#include "kernel/generic/level2/ger_tall.h"

void KERNEL(ger_tall)(const ger_problem *p, const char *x) { update_rows(false, p, x, 0, p->a.rows); }
