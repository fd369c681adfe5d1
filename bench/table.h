/* Prints the rates of cases, as a table or as CSV. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "timing.h"

void print_heading(bool as_csv);
void print_row(const bench_case *c, const timings *t);

/* Counts a case's ratio, if it has one, towards the last line of a table. */
void count_ratio(double ratio);
void print_summary(void);

#endif
