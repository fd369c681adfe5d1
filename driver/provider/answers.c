#include "driver/provider/answers.h"

#include "driver/provider/loader.h"
#include "driver/provider/objects.h"

#include <errno.h>

enum { MOST_WATCHED = 256 };

answer_slot brisk_answers[ANSWER_SLOTS];
atomic_uint brisk_era = 1;
static uint64_t filled, known_generation, closing_generation;
atomic_uintptr_t brisk_narrow_pages[PAGES], brisk_call_widths[PAGES];

static void forget(void) {
    filled = 0;
    brisk_era += 1;
    for (int i = 0; i < PAGES; i++) {
        atomic_store_explicit(&brisk_narrow_pages[i], 0, memory_order_relaxed);
        atomic_store_explicit(&brisk_call_widths[i], 0, memory_order_relaxed);
    }
}

static void catch_up(uint64_t generation, void *current_era) {
    if (generation != known_generation || filled > ANSWER_SLOTS / 2)
        forget();
    known_generation = generation;
    *(unsigned *)current_era = brisk_era;
}

static void note_closing(uint64_t generation, void *entry) {
    *(uintptr_t *)entry = 0;
    closing_generation = generation;
    forget();
}

static void on_closing(void *entry) { brisk_hold_objects(note_closing, entry); }

int __cxa_atexit(void (*function)(void *), void *argument, void *dso_handle); // NOLINT: the C++ ABI's name

/* dlclose runs what __cxa_atexit was given with the object's __dso_handle, as it does C++'s destructors. That
   is a hidden word of its data which points to itself. Any other such word only brings a call at exit. */
__attribute__((no_sanitize("address", "thread"))) static bool watch(loaded_object o) {
    static uintptr_t watched[MOST_WATCHED];
    uintptr_t *entry = NULL;
    for (uintptr_t *w = watched; w < watched + MOST_WATCHED; w++)
        entry = *w == o.end || (!entry && !*w) ? w : entry;
    const bool is_new = entry && !*entry && brisk_object_slot(o, "__cxa_finalize");
    for (const ElfW(Phdr) *s = o.segments; is_new && s < o.segments_end; s++) {
        void **word = (void **)((o.base + s->p_vaddr) & -sizeof(void *));
        for (size_t i = 0; s->p_type == PT_LOAD && s->p_flags & PF_W && i < s->p_filesz / sizeof *word; i++)
            if (word[i] == &word[i] && __cxa_atexit(on_closing, entry, &word[i]) == 0)
                *entry = o.end;
    }
    return entry && *entry;
}

typedef struct {
    const void *page, *subject;
    unsigned era;
    object_search place;
    answer found;
} finding;

static void keep(uint64_t generation, void *context) {
    finding *f = context;
    unsigned now;
    catch_up(generation, &now);
    const bool keeps = now == f->era && f->found.lifetime != ONLY_NOW;
    /* A plugin's last destructors run after the notice of its closing. */
    if (!f->place.is_permanent && (generation == closing_generation || !watch(f->place.holder)))
        f->found.lifetime = f->place.holder.dynamic ? UNTIL_ANY_CHANGE : UNTIL_ANY_LOAD;
    for (int i = 0; keeps && i < 2; i++) {
        const void *owner = i ? f->page : f->place.holder.dynamic;
        answer_slot *s = recall(owner, f->subject, &(answer){0});
        if (!s)
            continue;
        s->owner = (void *)owner;
        s->subject = (void *)f->subject;
        s->function = f->found.function;
        s->number = f->found.number;
        s->lifetime = f->found.lifetime;
        s->era = now;
        filled++;
    }
}

answer brisk_find_out(const void *caller, const void *subject, question *ask) {
    const void *page = page_of(caller);
    unsigned now;
    answer known;
    brisk_hold_objects(catch_up, &now);
    if (!recall(page, subject, &known))
        return known;
    const int saved_errno = errno;
    finding f = {page, subject, now, SEARCH(caller), {0}};
    if (recall(f.place.holder.dynamic, subject, &f.found))
        f.found = ask(caller, subject);
    brisk_hold_objects(keep, &f);
    errno = saved_errno;
    return f.found;
}
