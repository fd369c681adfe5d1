#include "driver/matrix/cuda_device.h"

#include <string.h>

bool brisk_cuda_fail(device *d, brisk_status status, const char *call, const char *reason) {
    if (d->status == BRISK_OK) {
        d->status = status;
        snprintf(d->owner->reason, sizeof d->owner->reason, "%.*s failed: %s", (int)strcspn(call, "("), call,
                 reason);
    }
    return false;
}

/* The pool may come back through `allocate`, which enters and leaves on its own account. */
void *brisk_cuda_borrow(device *d, size_t bytes) {
    if (d->status != BRISK_OK)
        return NULL;
    void *memory = d->owner->borrow(d->owner, (ptrdiff_t)bytes);
    d->is_pushed = true;
    d->status = memory ? BRISK_OK : BRISK_NO_MEMORY;
    return memory;
}
