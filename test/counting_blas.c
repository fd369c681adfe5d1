/* Stands in for the part of a threaded BLAS that tells its count, which set_count changes:

     -DMKL        oneMKL's threading layer, whose answer enters the loader the first time
     -DBLIS       BLIS
     -DOPENBLAS=N OpenBLAS with pthreads (1) or OpenMP (2)
     -DSLOW_CONSTRUCTOR, -DSLOW_RELOCATION   it calls while_loading there, and must not be asked until later
 */
#include <dlfcn.h>
#include <stdlib.h>

void while_loading(void);

int blas_cpu_number;

void set_count(long count) { blas_cpu_number = (int)count; }

__attribute__((constructor)) static void start(void) {
#ifdef SLOW_CONSTRUCTOR
    while_loading();
#endif
    set_count(5);
}

static int count(void) {
    if (blas_cpu_number == 0)
        abort();
    return blas_cpu_number;
}

#if defined MKL
int mkl_serv_get_max_threads(void) {
    static void *program;
    program = program ? program : dlopen(NULL, RTLD_LAZY);
    return count();
}
#elif defined BLIS
long bli_thread_get_num_threads(void) { return count(); }
#else
int openblas_get_num_threads(void) { return count(); }
int openblas_get_parallel(void) { return OPENBLAS; }
#endif

#ifdef SLOW_RELOCATION
/* The loader calls this to fill the slot of `chosen`, after the library's other pointers. */
static void (*volatile pause_here)(void) = while_loading;
static void (*choose(void))(long) {
    pause_here();
    return set_count;
}
static void chosen(long count) __attribute__((ifunc("choose")));
void set_count_indirectly(long count) { chosen(count); }
#endif
