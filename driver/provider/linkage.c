#include "driver/provider/linkage.h"

#include "driver/provider/names.h"

static bool is_ourselves(loaded_object object) { return brisk_object_symbol(object, "brisk_version"); }

void *brisk_gemm_in(loaded_object object) {
    void *routine = NULL;
    for (int i = 0; !routine && i < ROUTINES_OF_A_KIND; i++)
        routine = brisk_object_symbol(object, brisk_routine_name(STANDARD_NAMES, ROUTINE_GEMM + i).text);
    return routine && !is_ourselves(object) ? routine : NULL;
}

/* The length reads as 3 in 32 bits, and is negative in 64, for which idamax returns 0. */
bool brisk_probe_is_wide(void *fortran_idamax, void *cblas_idamax) {
    const double x[] = {1, 3, 2};
    const int64_t length = (int64_t)0xffffffff00000003U, step = 1;
    if (sizeof(void *) < sizeof(int64_t) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return false;
    if (fortran_idamax)
        return ((int (*)(const int64_t *, const double *, const int64_t *))fortran_idamax)(&length, x,
                                                                                           &step) == 0;
    return cblas_idamax && ((int (*)(int64_t, const double *, int64_t))cblas_idamax)(length, x, step) == 0;
}

static bool defines_any(loaded_object object, void *names) {
    const char *const *name = names;
    while (*name && !brisk_object_symbol(object, *name))
        name++;
    return *name;
}

library_grade brisk_grade_of(const void *routine) {
    static const char *openblas[] = {"openblas_get_config", NULL};
    static const char *optimised[] = {"MKL_Get_Max_Threads",   "bli_info_get_version_str",
                                      "flexiblas_get_version", "ATL_dgemm",
                                      "armplversion",          NULL};
    /* The reference's CBLAS, or the Fortran runtime that its BLAS needs. */
    static const char *reference[] = {"RowMajorStrg", "_gfortran_st_write", NULL};
    loaded_object blas;
    uintptr_t start, end;
    if (!brisk_object_at(routine, &blas, &start, &end))
        return GRADE_OTHER;
    if (brisk_visit_scope(blas, defines_any, openblas))
        return GRADE_OPENBLAS;
    if (brisk_visit_scope(blas, defines_any, optimised))
        return GRADE_OTHER;
    const bool is_gsl = brisk_object_symbol(blas, "cblas_xerbla") && !brisk_object_symbol(blas, "dgemm_");
    return is_gsl || brisk_visit_scope(blas, defines_any, reference) ? GRADE_PLAIN : GRADE_OTHER;
}

typedef struct {
    linkage found;
    void *fortran_idamax, *cblas_idamax;
} linkage_search;

/* A wrapper may define GEMM alone, so the search goes on until it has an idamax to probe. */
static bool note_blas(loaded_object object, void *context) {
    linkage_search *search = context;
    if (search->found.kind != LINKED_TO_BLAS) {
        search->found.gemm = brisk_gemm_in(object);
        if (search->found.gemm)
            search->found.kind = LINKED_TO_BLAS;
        else if (is_ourselves(object))
            search->found.kind = LINKED_TO_US;
    }
    if (search->found.kind != LINKED_TO_BLAS)
        return false;
    search->fortran_idamax = brisk_object_symbol(object, "idamax_");
    search->cblas_idamax = brisk_object_symbol(object, "cblas_idamax");
    return search->fortran_idamax || search->cblas_idamax;
}

/* The probe is safe because a library's constructors run before the code of whatever depends on it. */
linkage brisk_linkage_of(loaded_object caller) {
    linkage_search search = {0};
    if (caller.dynamic)
        brisk_visit_scope(caller, note_blas, &search);
    if (search.found.kind == LINKED_TO_NOTHING) /* a library may leave the choice of BLAS to the program */
        brisk_visit_scope(brisk_main_program(), note_blas, &search);
    search.found.is_wide = brisk_probe_is_wide(search.fortran_idamax, search.cblas_idamax);
    search.found.grade = search.found.gemm ? brisk_grade_of(search.found.gemm) : GRADE_PLAIN;
    return search.found;
}
