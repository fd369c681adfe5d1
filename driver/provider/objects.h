/* The loaded objects, and the orders in which the loader searches them. */
#ifndef BRISK_OBJECTS_H
#define BRISK_OBJECTS_H

#include "driver/provider/symbols.h"

/* Each but the last belongs to the object that holds some address. */
typedef enum {
    OWN_SCOPE,  /* the object, and then its dependencies */
    ROOT_SCOPE, /* the own scope of the program or plugin that brought it in */
    NEXT_SCOPE, /* what follows us among the objects that came with the program, and then in the root scope */
    ALL_OBJECTS, /* these may be half loaded, or gone by the time that the search returns */
} search_scope;

typedef void *finder(loaded_object object, const char *name);

typedef struct {
    const void *address;
    search_scope scope;
    finder *find;
    const char *name;
    int skipped;               /* the fields after this are results */
    void *found;               /* the first thing that `find` gives for an object, after so many others */
    bool has_us, is_permanent; /* a copy of us was passed over; the holder came with the program */
    loaded_object holder;      /* of the address; all 0 for code that was compiled at run time */
} object_search;

object_search brisk_search(object_search s);
#define SEARCH(...) brisk_search((object_search){.address = __VA_ARGS__})
#define find_symbol(address, scope, name) SEARCH(address, scope, brisk_object_symbol, name).found

#endif
