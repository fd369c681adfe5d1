/* ger on long columns, in the widest vectors. */
#include "kernel/generic/level2/ger_tall.h"

void KERNEL(ger_tall)(const ger_problem *p, const char *x, ptrdiff_t first, ptrdiff_t rows) {
    if (rows < p->a.rows)
        update_rows(true, p, x, first, rows);
    else
        update_rows(false, p, x, first, rows);
}
