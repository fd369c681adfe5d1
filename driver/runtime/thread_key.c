#include "driver/runtime/thread_key.h"

typedef void any_function(void);

/* Once a static program holds pthread_key_create, GCC's Fortran and C++ runtimes take it for threaded, and
   call these through weak references. Unless something else has linked them, that is a jump to address 0. */
__attribute__((used)) static any_function *const companions[] = {
    (any_function *)pthread_cond_broadcast, (any_function *)pthread_cond_destroy,
    (any_function *)pthread_cond_init,      (any_function *)pthread_cond_signal,
    (any_function *)pthread_cond_wait,      (any_function *)pthread_create,
    (any_function *)pthread_detach,         (any_function *)pthread_getspecific,
    (any_function *)pthread_join,           (any_function *)pthread_key_delete,
    (any_function *)pthread_mutex_destroy,  (any_function *)pthread_mutex_init,
    (any_function *)pthread_mutex_lock,     (any_function *)pthread_mutex_trylock,
    (any_function *)pthread_mutex_unlock,   (any_function *)pthread_once,
    (any_function *)pthread_self,           (any_function *)pthread_setspecific};

bool brisk_make_thread_key(pthread_key_t *key, void (*release)(void *)) {
    return pthread_key_create(key, release) == 0;
}
