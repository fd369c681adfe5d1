#include "driver/threads/advisers.h"

#include "driver/provider/loader.h"
#include "driver/provider/symbols.h"
#include "driver/threads/relocation.h"

#include <string.h>

/* What a program has linked statically is in no table of symbols, and only the linker can find it. */
extern adviser openblas_get_num_threads __attribute__((weak, visibility("default")));
extern adviser omp_in_parallel __attribute__((weak, visibility("default")));

typedef struct {
    advisers *found;
    loaded_object object;
    bool is_complete; /* no library that we want is still being loaded */
} search;

static void *symbol(search *s, const char *name) {
    void *address = brisk_object_symbol(s->object, name);
    const bool is_program = !s->object.path[0];
    if (!address || is_program || brisk_is_relocated(s->object.base, s->object.dynamic))
        return address;
    s->is_complete = false;
    return NULL;
}

static bool is_permanent(loaded_object object) {
    const ElfW(Dyn) *d = object.dynamic;
    while (d->d_tag != DT_NULL && d->d_tag != DT_FLAGS_1)
        d++;
    return d->d_tag == DT_FLAGS_1 && d->d_un.d_val & DF_1_NODELETE;
}

static void look_for_openmp(search *s) {
    adviser *in_parallel = (adviser *)symbol(s, "omp_in_parallel");
    if (in_parallel && s->found->runtime_count < MOST_RUNTIMES)
        s->found->runtimes[s->found->runtime_count++] =
            (openmp_runtime){in_parallel,
                             (adviser *)symbol(s, "omp_get_max_threads"),
                             (int (*)(void *))symbol(s, "__kmpc_global_num_threads"),
                             (adviser *)symbol(s, "omp_get_num_places"),
                             (int (*)(int))symbol(s, "omp_get_place_num_procs"),
                             (void (*)(int, int *))symbol(s, "omp_get_place_proc_ids"),
                             is_permanent(s->object)};
}

static void look_for_openblas(search *s) {
    /* The plain names, and those in PyPI's SciPy and NumPy. */
    static const char *const names[OPENBLAS_NAMINGS][2] = {
        {"openblas_get_num_threads", "openblas_get_parallel"},
        {"scipy_openblas_get_num_threads", "scipy_openblas_get_parallel"},
        {"scipy_openblas_get_num_threads64_", "scipy_openblas_get_parallel64_"}};
    for (int i = 0; i < OPENBLAS_NAMINGS; i++) {
        adviser *threads = s->found->openblas[i].threads ? NULL : (adviser *)symbol(s, names[i][0]);
        if (threads)
            s->found->openblas[i] =
                (openblas_library){threads, (adviser *)symbol(s, names[i][1]), symbol(s, "blas_cpu_number")};
    }
}

/* The threading layer answers, and not libmkl_rt, which would load layers that the program may yet choose. */
static void look_for_mkl(search *s) {
    const char *path = s->object.path;
    if (s->found->mkl_threads || !strstr(path, "libmkl_"))
        return;
    s->found->mkl_threads = (adviser *)symbol(s, "mkl_serv_get_max_threads");
    s->found->mkl_is_linked = strstr(path, "libmkl_sequential") || strstr(path, "libmkl_intel_thread");
}

static int look_in(struct dl_phdr_info *info, size_t size, void *context) {
    search *s = context;
    (void)size;
    s->object = brisk_object_of(info);
    look_for_openmp(s);
    look_for_openblas(s);
    look_for_mkl(s);
    if (!s->found->blis_threads) /* its 64-bit count fits an int */
        s->found->blis_threads = (adviser *)symbol(s, "bli_thread_get_num_threads");
    return 0;
}

static void add_statically_linked(advisers *a) {
    bool is_new = omp_in_parallel != NULL;
    for (int i = 0; i < a->runtime_count; i++)
        is_new &= a->runtimes[i].in_parallel != omp_in_parallel;
    if (is_new && a->runtime_count < MOST_RUNTIMES)
        a->runtimes[a->runtime_count++] = (openmp_runtime){.in_parallel = omp_in_parallel};
    if (!a->openblas[0].threads)
        a->openblas[0].threads = openblas_get_num_threads;
}

/* Returns whether the result holds until a library is loaded or unloaded. */
static bool find(advisers *a) {
    adviser *const linked_mkl = a->mkl_is_linked ? a->mkl_threads : NULL;
    search s = {.found = a, .is_complete = true};
    *a = (advisers){0};
    dl_iterate_phdr(look_in, &s);
    if (s.is_complete)
        add_statically_linked(a);
    a->mkl_is_linked |= a->mkl_threads == linked_mkl;
    return s.is_complete;
}

typedef struct {
    void (*use)(advisers *found, void *context);
    void *context;
    bool has_run;
} user;

static void refresh_and_use(uint64_t generation, void *context) {
    static advisers known;
    static uint64_t known_for;
    user *u = context;
    if (!has_list_lock(generation))
        return;
    if (known_for != generation)
        known_for = find(&known) ? generation : 0;
    u->use(&known, u->context);
    u->has_run = true;
}

bool brisk_with_advisers(void (*use)(advisers *found, void *context), void *context) {
    user u = {use, context, false};
    brisk_hold_objects(refresh_and_use, &u);
    return u.has_run;
}
