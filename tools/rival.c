/* How the command names another BLAS. */
#include "tools/command.h"

#include <strings.h>

/* OpenBLAS's names for the kernels that use an instruction set of ours. */
static const struct {
    const char *isa, *in_words, *kernels[3];
} FITTING[] = {
    {"avx512", "AVX-512", {"SkylakeX", "Cooperlake", "SapphireRapids"}},
    {"avx2", "AVX2", {"Haswell", "Zen", "Excavator"}},
};

/* The processor's best instruction set, if those kernels do not use it. */
static const char *unused_isa(const char *kernels) {
    for (size_t i = 0; i < COUNT_OF(FITTING); i++) {
        for (size_t j = 0; j < COUNT_OF(FITTING[i].kernels); j++)
            if (strcasecmp(kernels, FITTING[i].kernels[j]) == 0)
                return NULL;
        if (strcmp(brisk_usable_kernels(0)->name, FITTING[i].isa) == 0)
            return FITTING[i].in_words;
    }
    return NULL;
}

void print_rival(const rival *r) {
    const int indent = 11;
    if (!*r->kernels) {
        printf("%*s%s\n", indent, "",
               r->grade == GRADE_PLAIN ? "not an optimised BLAS" : "an optimised BLAS, with unknown kernels");
        return;
    }
    const char *const version = r->build + strcspn(r->build, "0123456789"), *const isa =
                                                                                unused_isa(r->kernels);
    printf("%*sOpenBLAS %.*s on its %s kernels\n", indent, "", (int)strcspn(version, " "), version,
           r->kernels);
    if (isa)
        printf("%*sThese are not the best for a processor with %s, so they overstate a speed-up.\n%*s%s\n",
               indent, "", isa, indent, "",
               brisk_variable("OPENBLAS_CORETYPE")
                   ? "OPENBLAS_CORETYPE has chosen them."
                   : "A newer OpenBLAS, or OPENBLAS_CORETYPE, may choose better.");
}
