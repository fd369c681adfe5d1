#include "driver/runtime/settings.h"
#include "driver/threads/advice.h"
#include "driver/threads/allowance.h"
#include "driver/threads/threads.h"
#include "kernel/sizes.h"

#include <stdatomic.h>

static atomic_int chosen_by_call;

int brisk_choose_thread_limit(int threads) {
    return atomic_exchange(&chosen_by_call, (int)larger(smaller(threads, MAX_THREADS), 0));
}

int brisk_thread_limit(void) {
    const int by_call = chosen_by_call, chosen = by_call > 0 ? by_call : brisk_settings()->threads;
    if (chosen == 1)
        return 1;
    const thread_advice advice = brisk_thread_advice(chosen == 0);
    if (advice.is_in_region)
        return 1;
    if (chosen > 0)
        return chosen;
    return (int)smaller(advice.blas_threads > 0 ? advice.blas_threads : brisk_default_threads(),
                        brisk_allowed_threads());
}

int brisk_threads_for(ptrdiff_t work, ptrdiff_t work_per_thread) {
    if (work < 2 * work_per_thread)
        return 1;
    return (int)smaller(brisk_thread_limit(), work / work_per_thread);
}
