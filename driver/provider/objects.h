/* The loaded objects, and the orders in which the loader searches them. */
#ifndef BRISK_OBJECTS_H
#define BRISK_OBJECTS_H

#include "driver/provider/symbols.h"

/* Each but the last belongs to the object that holds some address. */
typedef enum {
    OWN_SCOPE,  /* the object, and then its dependencies */
    ROOT_SCOPE, /* the own scope of the program or plugin that brought it in */
    NEXT_SCOPE, /* what follows us among the objects that came with the program, and then in the root scope */
    ALL_OBJECTS /* these may be half loaded, or gone by the time that the search returns */
} search_scope;

typedef struct {
    void *found;
    bool has_us;          /* the scope has a copy of us, which the search passes over */
    loaded_object holder; /* of the address; all 0 for code that was compiled at run time */
    bool is_permanent;    /* the holder came with the program */
} search_result;

typedef void *finder(loaded_object object, const char *name);

/* The first thing that `find` gives for an object in the scope, after `skipped` others. */
search_result brisk_search(const void *address, search_scope scope, finder *find, const char *name,
                           int skipped);

static inline void *find_symbol(const void *address, search_scope scope, const char *name) {
    return brisk_search(address, scope, brisk_object_symbol, name, 0).found;
}

static inline search_result place_of(const void *address) {
    return brisk_search(address, ALL_OBJECTS, NULL, "", 0);
}

#endif
