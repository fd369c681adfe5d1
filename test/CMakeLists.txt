# Tests of whole programs: preloading, Fortran, netlib, NumPy. pytest builds and runs them.
# The system's Python comes first, since its NumPy is the one that uses the system's BLAS.
find_program(BRISK_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND "${BRISK_PYTHON}" -c "import pytest" RESULT_VARIABLE lacks_pytest OUTPUT_QUIET ERROR_QUIET)
list(JOIN BRISK_ISAS "," isas)
list(JOIN BRISK_ISAS " or " any_isa)

# add_pytest(NAME FILE LABEL [pytest arguments]). These take longest, so a cost makes them start first.
function(add_pytest name file label)
  if(lacks_pytest OR BRISK_SANITIZE OR CMAKE_CROSSCOMPILING)
    brisk_add_skipped_test(${name} "it needs pytest, and a native build without sanitizers")
    return()
  endif()
  add_test(NAME ${name} COMMAND "${BRISK_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider
                                "${CMAKE_CURRENT_SOURCE_DIR}/${file}" ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} COST 1 TIMEOUT 1800 SKIP_RETURN_CODE 77
    ENVIRONMENT "BRISK_TEST_LIBRARY=$<TARGET_SONAME_FILE:briskblas>;BRISK_TEST_ISAS=${isas}")
endfunction()

foreach(topic binary disable exports fortran install libblas manual numpy process provider relink stored thread_limits
        verify wisdom)
  add_pytest(whole.${topic} test_${topic}.py everyday)
endforeach()
# The testers run every day on the best instruction set that this processor has.
set(usable_isas ${BRISK_ISAS})
file(STRINGS /proc/cpuinfo has_avx512 REGEX " avx512vl" LIMIT_COUNT 1)
if(NOT has_avx512)
  list(REMOVE_ITEM usable_isas avx512)
endif()
list(GET usable_isas 0 best_isa)
add_pytest(whole.netlib test_netlib.py everyday -k ${best_isa})
add_pytest(whole.linear test_linear_testers.py everyday -k "${best_isa} and reference")
add_pytest(whole.signs test_signs.py everyday -k "${best_isa} or not (${any_isa})")
add_pytest(whole.orthogonal test_orthogonal_testers.py everyday -k "test_untraced and d- and ${best_isa} and reference")
if(NOT best_isa STREQUAL "portable")
  add_pytest(suites.netlib test_netlib.py long -k "not ${best_isa}")
endif()
if(BRISK_BUILD_PROGRAMS)
  foreach(topic arrays command compare package programs wheels)
    add_pytest(whole.${topic} test_${topic}.py everyday)
  endforeach()
endif()
add_pytest(suites.distributions test_distributions.py long)
add_pytest(suites.sources test_sources.py long)
add_pytest(suites.python test_suites.py long -k test_python)
add_pytest(suites.linear test_linear_testers.py long)
add_pytest(suites.orthogonal test_orthogonal_testers.py long)
add_pytest(suites.signs test_signs.py long)
add_pytest(suites.lapack test_suites.py long -k test_lapack)
