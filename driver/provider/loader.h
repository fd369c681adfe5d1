/* Guards our use of the dynamic loader against fork. A child inherits the loader's locks as they were, so one
   that another thread held is held for ever. Such a child goes by what is already known, and uses our kernels
   for the rest. */
#ifndef BRISK_LOADER_H
#define BRISK_LOADER_H

#include <stdbool.h>

typedef struct {
    bool is_safe; /* else the loader must not be called */
    int saved_errno;
} loader_visit;

loader_visit brisk_enter_loader(void);
void brisk_leave_loader(loader_visit visit);

/* For what we remember of the loader's answers. Held only to copy a record in or out. */
void brisk_lock_records(void);
void brisk_unlock_records(void);

#endif
