/* What the template makes for the library: a routine's exported functions. Only entries.h includes it. Each
   runs the small calls of its usual caller, and hands on any other. */

/* The arguments are gathered twice, so that the short path's copy can stay in registers. */
#define GIVEN(INTERFACE)                                                                                     \
    ((const argument[]){LIST(AS_##INTERFACE##_GIVEN) IF_FUNCTION(, [AT_result].pointer = &result)})
#define IS_FORTRAN true
#define IS_CBLAS false

/* Such a name shares its copy of the short path, which costs a nanosecond or two. Of the wheels' names, SciPy
   calls Fortran's; NumPy calls CBLAS, and a few of LAPACK's. */
#define IS_RARE(family, INTERFACE)                                                                           \
    ((family) == WHEEL_NAMES ? !IS_##INTERFACE                                                               \
                             : (family) == WIDE_WHEEL_NAMES && IS_##INTERFACE && !(NAMES & IN_NUMPY))

#define DEFINE_ENTRY(function, family, INTERFACE)                                                            \
    EXPORT returned function(LIST(AS_##INTERFACE##_PARAMETER));                                              \
    returned function(LIST(AS_##INTERFACE##_PARAMETER)) {                                                    \
        static entry_point entry = {{QUOTE(function), family, (NAMES & OF_LAPACK) != 0, SIGN_SOURCE(NAMES)}, \
                                    &row,                                                                    \
                                    IS_##INTERFACE,                                                          \
                                    {0}};                                                                    \
        IF_FUNCTION(real result = 0;)                                                                        \
        if (!HAS_SHORT_PATH) {                                                                               \
            brisk_when_closed(&entry, RETURN_ADDRESS, GIVEN(INTERFACE));                                     \
            return IF_FUNCTION(result);                                                                      \
        }                                                                                                    \
        const bool is_open =                                                                                 \
            is_open_to(&entry, family, (NAMES & OF_LAPACK) != 0, IS_##INTERFACE, RETURN_ADDRESS);            \
        const bool is_wide = (family) == WIDE_WHEEL_NAMES;                                                   \
        const arrival in = {GIVEN(INTERFACE), IS_##INTERFACE, is_wide};                                      \
        if (LIKELY(is_open) &&                                                                               \
            LIKELY(IS_RARE(family, INTERFACE) || NAMES & NEVER_BRIEF ? ran_short_path_of_any(&in)            \
                                                                     : ran_short_path(decode(in))))          \
            return IF_FUNCTION(result);                                                                      \
        const argument *const given = GIVEN(INTERFACE);                                                      \
        if (is_open)                                                                                         \
            brisk_pass_on(&entry, RETURN_ADDRESS, given, is_wide);                                           \
        else                                                                                                 \
            brisk_when_closed(&entry, RETURN_ADDRESS, given);                                                \
        return IF_FUNCTION(result);                                                                          \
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
