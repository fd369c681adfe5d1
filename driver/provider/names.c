#include "driver/provider/names.h"

#include <string.h>

symbol_name brisk_name_in(name_family family, const char *standard) {
    symbol_name name;
    stpcpy(stpcpy(stpcpy(name.text, family == STANDARD_NAMES ? "" : "scipy_"), standard),
           family == WIDE_WHEEL_NAMES ? "64_" : "");
    return name;
}

symbol_name brisk_routine_name(name_family family, routine_id routine) {
    static const char *const kinds[ROUTINE_KINDS] = {"gemm", "omatcopy", "gemv", "syrk", "trsm"};
    const bool is_fortran = routine % ROUTINES_OF_A_KIND >= TYPE_COUNT;
    symbol_name standard;
    char *const letter = stpcpy(standard.text, is_fortran ? "" : "cblas_");
    *letter = letter_of_type(routine % TYPE_COUNT);
    stpcpy(stpcpy(letter + 1, kinds[routine / ROUTINES_OF_A_KIND]), is_fortran ? "_" : "");
    return brisk_name_in(family, standard.text);
}
