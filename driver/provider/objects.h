/* Questions about the shared objects that are loaded, answered from their ELF tables. Unlike dlsym, this
   allocates nothing, leaves dlerror alone, and does not wait for the constructors of another dlopen. */
#ifndef BRISK_OBJECTS_H
#define BRISK_OBJECTS_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t base;
    const ElfW(Dyn) * dynamic;
} loaded_object;

/* Changes whenever an object is loaded or unloaded. Never 0. */
uint64_t brisk_objects_generation(void);

/* Calls `use` with the generation, while no object can be unloaded. It must not enter the loader. */
void brisk_hold_objects(void (*use)(uint64_t generation, void *context), void *context);

/* The function of the first loaded object that defines it. Sets *is_pending instead if another thread is
   still loading that object. */
void *brisk_find_function(const char *name, bool *is_pending);

/* Finds the object that holds `address`, and the bounds of the segment around it. */
bool brisk_object_at(const void *address, loaded_object *object, uintptr_t *start, uintptr_t *end);

loaded_object brisk_main_program(void);

/* The address of a function or variable that this very object defines, or NULL. A filter, such as our
   libblas.so.3, defines nothing: its symbols stand for those of its dependencies. */
void *brisk_object_symbol(loaded_object object, const char *name);

/* The function of another object to which the loader has bound this one's calls of `name`, or NULL. */
void *brisk_object_binding(loaded_object object, const char *name);

/* Visits `root` and then its dependencies, in the loader's order, until `visit` returns true. The caller must
   know that `root` stays loaded. */
bool brisk_visit_scope(loaded_object root, bool (*visit)(loaded_object, void *), void *context);

typedef bool object_test(loaded_object object, const char *path);

/* Copies the path of the index-th object for which `matches` holds. The main program's path is empty. */
bool brisk_find_object(object_test *matches, int index, char path[PATH_MAX]);

#endif
