/* Looks for calls that BriskBLAS makes slower, among random ones. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

typedef struct {
    int count, seed;
    double under;   /* the ratio below which a call is timed again, and then listed */
    double seconds; /* for each library on each call, the first time */
    /* Such as "gemm" or "dtrsm"; they take turns. With none, every routine that has a signature and a rival.
     */
    char **routines;
    int routine_count;
} sweep_options;

/* Prints the rows, slowest first. */
void sweep(const sweep_options *options);

#endif
