/* What `briskblas tune` has found: for which products a route of ours beats the fallback on this machine. */
#ifndef BRISK_GEMM_TUNED_H
#define BRISK_GEMM_TUNED_H

#include "driver/gemm/problem.h"
#include "driver/provider/provider.h"
#include "driver/runtime/route.h"

/* Class c has up to 2^(21 + 3c) multiply-adds; the last has the rest. */
enum { SIZE_CLASSES = 5 };

typedef struct {
    element_type type;
    route_id route; /* skinny or packed */
    library_grade grade;
    int threads; /* the limit */
} tuned_case;

/* 1 if ours was faster, 0 if it was not, and -1 if that has not been measured. */
int brisk_tuned_verdict(element_type type, route_id route, library_grade grade, const gemm_problem *p);

/* Bit c of each is for class c. */
typedef struct {
    unsigned known, wins;
} tuning;

/* Returns false if there is no room. */
bool brisk_remember_tuning(tuned_case c, tuning found);

tuning brisk_recall_tuning(tuned_case c);

#endif
