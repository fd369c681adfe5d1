/* All the code of our libblas.so.3. The linker gives this one function every name of OpenBLAS's libblas.so.3,
   so that programs can link to them. The loader then finds each name in BriskBLAS or in OpenBLAS first. */
#include <stdio.h>

void brisk_placeholder(void);

/* Reached only if OpenBLAS has lost a routine. To return would pass off untouched outputs as results. */
void brisk_placeholder(void) {
    (void)fputs("briskblas: libopenblas.so.0 lacks a routine that libblas.so.3 was built with\n", stderr);
    __builtin_trap();
}
