/* What the template makes for the library: a routine's exported functions. Only entries.h includes it.

   An exported function runs the small calls of the usual caller. The two functions before it spare other
   common calls the general path, which takes twice as long. */

/* The empty statements are as in first_bad_argument. */
INLINE bool is_trivial(const call *g) {
    ARGUMENTS(AS_EMPTINESS)
    return false;
}

/* For a call that the short path has declined, or whose routine is turned off. */
static NOINLINE void pass_on(entry_point *entry, const void *caller, const argument *given, bool is_wide,
                             bool is_turned_off) {
    const call g = as_column_major(decode_any(&(arrival){given, entry->is_fortran, is_wide}));
    void *function = NULL;
    if ((is_turned_off || IS_LARGE(&g)) && first_bad_argument(&g) == ARGUMENTS_OK && !is_trivial(&g))
        function = known_forwarding(&entry->symbol, caller, is_turned_off ? BEATS_NONE : BEATS_PLAIN);
    if (!LIKELY(function))
        brisk_general_path(entry, caller, given,
                           is_turned_off ? WIDTH_UNKNOWN
                           : is_wide     ? WIDTH_64
                                         : WIDTH_32);
#if NAMES & WITH_CBLAS
    else if (!entry->is_fortran)
        invoke_cblas(function, given);
#endif
    else
        invoke_fortran(function, given);
}

/* For a call that is_open_to has kept from the short path. */
static NOINLINE void when_closed(entry_point *entry, const void *caller, const argument *given) {
    const name_family family = entry->symbol.family;
    const integer_width width =
        family == STANDARD_NAMES ? known_width(&entry->symbol, caller) : width_of_wheel(family);
    if (width != WIDTH_UNKNOWN && entry->found.is_open) {
        if (!LIKELY(ran_short_path_of_any(given, entry->is_fortran, width == WIDTH_64)))
            pass_on(entry, caller, given, width == WIDTH_64, false);
    } else if (width != WIDTH_UNKNOWN && entry->found.is_turned_off) {
        pass_on(entry, caller, given, width == WIDTH_64, true);
    } else {
        brisk_general_path(entry, caller, given, WIDTH_UNKNOWN);
    }
}

/* The arguments are gathered twice, so that the short path's copy can stay in registers. */
#define GIVEN(INTERFACE) ((const argument[]){LIST(AS_##INTERFACE##_GIVEN)})
#define IS_FORTRAN true
#define IS_CBLAS false

#define DEFINE_ENTRY(function, family, INTERFACE)                                                            \
    EXPORT void function(LIST(AS_##INTERFACE##_PARAMETER));                                                  \
    void function(LIST(AS_##INTERFACE##_PARAMETER)) {                                                        \
        static entry_point entry = {                                                                         \
            {QUOTE(function), family, (NAMES & OF_LAPACK) != 0}, &row, IS_##INTERFACE, {0}};                 \
        const bool is_open = is_open_to(&entry, family, (NAMES & OF_LAPACK) != 0, RETURN_ADDRESS);           \
        const bool is_wide = (family) == WIDE_WHEEL_NAMES;                                                   \
        if (LIKELY(is_open) &&                                                                               \
            LIKELY(ran_short_path(decode((arrival){GIVEN(INTERFACE), IS_##INTERFACE, is_wide}))))            \
            return;                                                                                          \
        const argument *const given = GIVEN(INTERFACE);                                                      \
        if (is_open)                                                                                         \
            pass_on(&entry, RETURN_ADDRESS, given, is_wide, false);                                          \
        else                                                                                                 \
            when_closed(&entry, RETURN_ADDRESS, given);                                                      \
    }

DEFINE_ENTRY(FORTRAN(ROUTINE), STANDARD_NAMES, FORTRAN)
#if NAMES & WITH_CBLAS
DEFINE_ENTRY(CBLAS(ROUTINE), STANDARD_NAMES, CBLAS)
#endif
#if NAMES & WITH_WHEELS && !defined BRISK_STATIC
DEFINE_ENTRY(JOIN(scipy_, FORTRAN(ROUTINE), ), WHEEL_NAMES, FORTRAN)
DEFINE_ENTRY(JOIN(scipy_, FORTRAN(ROUTINE), 64_), WIDE_WHEEL_NAMES, FORTRAN)
#endif
#if NAMES & WITH_WHEELS_CBLAS && !defined BRISK_STATIC
DEFINE_ENTRY(JOIN(scipy_, CBLAS(ROUTINE), ), WHEEL_NAMES, CBLAS)
DEFINE_ENTRY(JOIN(scipy_, CBLAS(ROUTINE), 64_), WIDE_WHEEL_NAMES, CBLAS)
#endif
