#include "table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool prints_csv;
static double log_sum, worst = INFINITY;
static int compared;

void print_heading(bool as_csv) {
    prints_csv = as_csv;
    printf(prints_csv ? "%s,%s" : "%-56s %-8s", "case", "unit");
    for (int i = 0; i < library_count; i++)
        printf(prints_csv ? ",%s" : " %11s", library_names[i]);
    puts(prints_csv ? ",ratio" : "   ratio");
}

void print_row(const bench_case *c, const timings *t) {
    printf(!prints_csv ? "%-56s %-8s" : strchr(c->text, ',') ? "\"%s\",%s" : "%s,%s", c->text, c->kind->unit);
    for (int i = 0; i < library_count; i++) {
        if (isfinite(t->seconds[i]))
            printf(prints_csv ? ",%.3f" : " %11.2f", c->work / t->seconds[i] * 1e-9);
        else
            printf(prints_csv ? ",%s" : " %11s", prints_csv ? "" : "-");
    }
    if (isfinite(speed_ratio(t)))
        printf(prints_csv ? ",%.3f\n" : " %7.2f\n", speed_ratio(t));
    else
        puts(prints_csv ? "," : "       -");
    fflush(stdout);
}

void count_ratio(double ratio) {
    if (!isfinite(ratio))
        return;
    log_sum += log(ratio);
    worst = fmin(worst, ratio);
    compared++;
}

void print_summary(void) {
    if (compared > 1 && !prints_csv)
        printf("ratio to the best other library in %d cases: geometric mean %.2f, worst %.2f\n", compared,
               exp(log_sum / compared), worst);
}
