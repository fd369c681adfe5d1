/* Finds the routine to forward to. A library that the caller is not linked to is a stranger: only dlopen can
   make it safe to call, and that is done on an errand. */
#include "driver/provider/loader.h"
#include "driver/provider/provider.h"
#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
    const char *name, *named_path; /* the latter is BRISK_FALLBACK's, or empty */
    name_family family;
    integer_width width;
    bool is_lapack, may_load, has_library; /* the caller is linked to a BLAS or LAPACK */
    void *function;                        /* at first, the routine there */
    bool may_be_unloaded;                  /* that routine, while the caller stays */
    int open_flags;                        /* RTLD_NOLOAD where loading might wait for ever */
} request;

static void *nth_loaded(finder *find, const char *name, int n) {
    return SEARCH(NULL, ALL_OBJECTS, find, name, n).found;
}

/* A handle for the library with that symbol, once its constructors have run; NULL if it is gone. */
static void *hold(const void *symbol, int flags) {
    Dl_info info;
    const bool is_there = symbol && dladdr(symbol, &info) && info.dli_saddr == symbol;
    return is_there ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | flags) : NULL;
}

static unsigned width_if_loaded(const void *symbol, bool must_be_proved) {
    void *handle = hold(symbol, 0);
    const unsigned width = handle ? brisk_width_of(symbol, must_be_proved) : 0;
    return handle && dlclose(handle) == 0 ? width : 0;
}

/* Only the loader knows what was opened with RTLD_GLOBAL. That follows us if we came with the program. */
static void *next_global(const char *name) {
    void *found = SEARCH((const void *)hold).is_permanent ? dlsym(RTLD_NEXT, name) : NULL;
    return found && find_symbol(found, OWN_SCOPE, name) == found ? found : NULL;
}

/* What the importer with that slot would call without us. */
static void *bound_to(const void *slot, const char *name) {
    void *own = find_symbol(slot, NEXT_SCOPE, name);
    return own ? own : next_global(name);
}

typedef struct {
    const exported_symbol *symbol;
    bool imports_it; /* the caller names it, and does not just have a pointer */
    answer width;
} width_question;

/* A global routine or BLAS decides, unless a wrapper that was bound before it came may have jumped to us.
   Else all libraries must agree whose users the loader may bind to us. */
static void survey(void *data) {
    width_question *q = data;
    const char *const name = q->symbol->name;
    const bool is_lapack = q->symbol->is_lapack;
    void *routine = next_global(name), *global = routine ? routine : next_global("dgemm_"), *found;
    const bool we_are_global = dlsym(dlopen(NULL, RTLD_LAZY), "brisk_version");
    unsigned widths = hold(global, RTLD_NODELETE) ? width_if_loaded(global, routine && is_lapack) : 0;
    const bool is_settled = widths != 0;
    for (int i = 0; is_settled && !q->imports_it && (found = nth_loaded(brisk_object_jump, name, i)); i++)
        widths |= width_if_loaded(bound_to(found, name), is_lapack);
    for (int i = 0; !is_settled && (found = nth_loaded(brisk_any_library, name, i)); i++)
        if (we_are_global || find_library(found, ROOT_SCOPE).has_us)
            widths |= width_if_loaded(found, is_lapack && find_symbol(found, OWN_SCOPE, name));
    const bool may_change = !is_settled && (we_are_global || widths);
    q->width = (answer){NULL, widths ? widths : WIDTH_32, may_change ? UNTIL_ANY_LOAD : WHILE_LOADED};
    (void)dlerror(); /* our failed look-ups are not the program's to hear of */
}

answer brisk_width_of_strangers(const exported_symbol *s, bool imports_it) {
    width_question q = {s, imports_it, {NULL, WIDTH_UNKNOWN, ONLY_NOW}};
    if (!brisk_run_errand(survey, &q, sizeof q) && s->is_lapack) /* BLAS can be run without a width */
        survey(&q);
    return q.width;
}

/* Whether the routine's integers are the caller's. Its library then stays loaded for good. */
static bool suits(const request *r, void *function) {
    return (r->family != STANDARD_NAMES || width_if_loaded(function, r->is_lapack) == r->width) &&
           hold(function, RTLD_NODELETE);
}

/* Takes the routine, or its lack, from a BLAS of the caller's width that does not lead back to us. */
static bool take_from(const char *path, request *r) {
    static atomic_bool has_warned;
    struct link_map *map;
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NODELETE | r->open_flags);
    const void *inside = handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_ld : NULL;
    void *function = find_symbol(inside, OWN_SCOPE, r->name);
    const object_search library = find_library(inside, OWN_SCOPE);
    const bool is_blas = (function || library.found) && !library.has_us;
    if (!is_blas && !r->open_flags && path == r->named_path && !atomic_exchange(&has_warned, true))
        brisk_report("ignoring BRISK_FALLBACK=%.300s: expected %s", path,
                     "none, or the path of a BLAS other than BriskBLAS");
    const bool is_taken = is_blas && brisk_width_of(inside, false) == r->width;
    r->function = is_taken ? function : r->function;
    return is_taken;
}

static void *import(loaded_object o, const char *name) {
    return brisk_object_symbol(o, name) ? NULL : brisk_object_slot(o, name);
}

/* A wrapper that ends by jumping to the routine leaves its own caller's return address. So a caller without a
   library gets an importer's routine. Where widths differ, all that may jump to it must agree. */
static void *routine_of_wrappers(const request *r) {
    const bool knows_width = r->width != WIDTH_UNKNOWN;
    void *chosen = NULL, *slot;
    unsigned widths = 0;
    bool all_are_one = true;
    for (int i = 0; (slot = nth_loaded(knows_width ? import : brisk_object_jump, r->name, i)); i++) {
        void *function = bound_to(slot, r->name);
        if (knows_width && suits(r, function))
            return function;
        widths |= width_if_loaded(function, r->is_lapack);
        chosen = chosen ? chosen : function;
        all_are_one &= !function || function == chosen;
    }
    const bool all_agree = !knows_width && (all_are_one || widths != WIDTH_UNKNOWN);
    return all_agree && hold(chosen, RTLD_NODELETE) ? chosen : NULL;
}

/* By its file too, since the builds in Python's wheels rename their symbols. */
static void *openblas_in(loaded_object o, __attribute__((unused)) const char *name) {
    void *by_name = strstr(basename(o.path), "openblas");
    return by_name ? by_name : brisk_object_symbol(o, "openblas_get_config");
}

/* Any loaded library that suits, and an optimised one if there is any. libblastrampoline may be empty. */
static void borrow(request *r) {
    void *f;
    for (int i = 0; (f = nth_loaded(brisk_object_symbol, r->name, i)); i++)
        if ((!r->function || brisk_grade_of(r->function, r->family) == GRADE_PLAIN) &&
            !find_symbol(f, OWN_SCOPE, "lbt_get_config") && suits(r, f))
            r->function = f;
    if (!r->function && r->may_load && r->width == WIDTH_32 && !nth_loaded(openblas_in, "", 0))
        take_from("libopenblas.so.0", r);
}

static void choose(void *data) {
    request *r = data;
    if (r->may_be_unloaded)
        hold(r->function, RTLD_NODELETE);
    if (r->is_lapack || !*r->named_path || !take_from(r->named_path, r)) {
        void *global = next_global(r->name);
        r->function = global != r->function && suits(r, global) ? global : r->function;
        r->function = r->function || r->has_library ? r->function : routine_of_wrappers(r);
        const bool lacks_it = !r->function && r->width != WIDTH_UNKNOWN && (r->is_lapack || !r->has_library);
        if (lacks_it && !(*r->named_path && take_from(r->named_path, r) && r->function))
            borrow(r);
    }
    (void)dlerror();
}

static answer work_out_counterpart(const void *caller, const void *subject) {
    const exported_symbol *s = symbol_in(subject);
    if (!s->is_lapack && brisk_settings()->has_no_fallback)
        return (answer){0};
    const bool is_standard = s->family == STANDARD_NAMES;
    request r = {.name = s->name, "", s->family, WIDTH_32, s->is_lapack, is_standard && subject != s};
    r.has_library = is_standard && SEARCH(caller, NEXT_SCOPE, brisk_any_library, s->name).found;
    if (is_standard)
        r.named_path = brisk_settings()->fallback_path, r.width = brisk_call_width(s, caller);
    int own = 0;
    for (void *f; (f = SEARCH(caller, NEXT_SCOPE, brisk_object_symbol, s->name, own).found); own++)
        r.function =
            !r.function && (!is_standard || brisk_width_of(f, s->is_lapack) & r.width) ? f : r.function;
    r.may_be_unloaded = r.function && !SEARCH(r.function).is_permanent &&
                        r.function != find_symbol(caller, OWN_SCOPE, s->name);
    const bool may_find_more = *r.named_path || (!r.function && (r.may_load || r.is_lapack));
    const bool is_late =
        (r.may_be_unloaded || may_find_more || nth_loaded(brisk_object_symbol, s->name, own)) &&
        !brisk_run_errand(choose, &r, sizeof r);
    if (is_late && s->is_lapack && !r.function) { /* our kernels can stand in for BLAS, but seldom for this */
        r.open_flags = RTLD_NOLOAD;
        choose(&r);
    }
    const bool turns_otherwise = s->signs == ROTATIONS && is_standard && !brisk_rotates_as_we_do(r.function);
    return (answer){r.function, turns_otherwise ? GRADE_OTHER : brisk_grade_of(r.function, s->family),
                    is_late ? ONLY_NOW : WHILE_LOADED};
}

counterpart brisk_counterpart(const exported_symbol *symbol, const void *caller, bool may_load) {
    const answer a = answer_for(caller, subject_of(symbol, may_load), work_out_counterpart);
    return (counterpart){a.function, a.number};
}
