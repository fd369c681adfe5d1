# The matrix toolkit's tests: one conformance suite for every instruction set and for CUDA, and the rest.
set(BRISK_GRIDS "" CACHE PATH "A folder of power grids with expected states, for the state estimator's tests")

add_pytest(whole.matrix ../../test/test_matrix.py everyday)
if(BRISK_BUILD_PROGRAMS)
  add_pytest(whole.estimator ../../test/test_state_estimation.py everyday -k "not published")
  add_pytest(whole.estimator.grids ../../test/test_state_estimation.py everyday -k published)
  set_property(TEST whole.estimator.grids APPEND PROPERTY ENVIRONMENT "BRISK_TEST_GRIDS=${BRISK_GRIDS}")
endif()

if(NOT TARGET test_support)
  brisk_add_skipped_test(matrix "cmocka or cblas.h is missing")
  return()
endif()

add_library(matrix_support STATIC support.c)
target_link_libraries(matrix_support PUBLIC briskblas_matrix test_support)
target_compile_options(matrix_support PUBLIC -O1) # the compiler takes longer than these tests do

add_test_program(matrix algebra.c contexts.c elements.c order.c parts.c pool.c)
add_test_program(matrix_csv)
add_test_program(matrix_saving)
foreach(program matrix matrix_csv matrix_saving)
  target_link_libraries(test_${program} PRIVATE matrix_support)
endforeach()

foreach(isa ${BRISK_ISAS})
  add_run(matrix matrix.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none BRISK_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1)
endforeach()
add_run(matrix matrix.fallback BRISK_DISABLE=1 OPENBLAS_NUM_THREADS=1)
add_run(matrix_csv matrix_csv)
add_run(matrix_saving matrix_saving OPENBLAS_NUM_THREADS=1)

if(BRISK_BUILD_PROGRAMS)
  add_test_program(matrix_estimator ../../examples/state_estimation/grid.c)
  target_link_libraries(test_matrix_estimator PRIVATE estimator matrix_support)
  add_run(matrix_estimator matrix_estimator OPENBLAS_NUM_THREADS=1)
endif()

add_subdirectory(cuda)

if(BRISK_SANITIZE OR CMAKE_CROSSCOMPILING)
  brisk_add_skipped_test(matrix_resources "it replaces the allocator")
else()
  add_test_program(matrix_resources ../support/scarcity.c)
  target_link_libraries(test_matrix_resources PRIVATE matrix_support)
  add_run(matrix_resources matrix_resources BRISK_FALLBACK=none BRISK_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1)
endif()

if(BRISK_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  add_executable(fuzz_csv fuzz_csv.c)
  target_link_libraries(fuzz_csv PRIVATE matrix_support -fsanitize=fuzzer)
  add_test(NAME fuzz_csv COMMAND fuzz_csv -seed=1 -runs=40000 -max_len=600 -verbosity=0
                                 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz_csv.dict")
  set_tests_properties(fuzz_csv PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
else()
  brisk_add_skipped_test(fuzz_csv "it needs Clang, and BRISK_SANITIZE=address")
endif()
