cmake_minimum_required(VERSION 3.18)

file(STRINGS include/briskblas.h version_lines REGEX "^#define BRISK_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(BriskBLAS VERSION ${version} DESCRIPTION "Fast small linear algebra behind the BLAS names" LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
if(is_top_level)
  option(BUILD_TESTING "Build the tests" ON)
else()
  set(BUILD_TESTING OFF) # the parent's option is about its own tests
endif()
option(BRISK_INSTALL "Make the rules for cmake --install" ${is_top_level})
option(BRISK_BUILD_PROGRAMS "Build the command, the benchmark and the examples" ${is_top_level})
option(BRISK_WERROR "Treat warnings as errors" OFF)
set(BRISK_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
set(BRISK_UNTESTED_ISAS "" CACHE STRING "Instruction sets to leave out of a build that is only for tests")

if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_DEBUG_POSTFIX "") # the libraries' names are fixed
set(CMAKE_EXPORT_COMPILE_COMMANDS ${is_top_level})

include(cmake/flags.cmake)
include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_library(OPENBLAS_LIBRARY openblas)
find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas)
find_library(LAPACKE_LIBRARY lapacke)

include(cmake/kernels.cmake)

brisk_sources(common driver/*/*.c interface/*.c interface/conv/*.c interface/entry/*.c)
list(FILTER common EXCLUDE REGEX "^driver/(matrix/|provider/(fallback|no_fallback))")
brisk_add_objects(brisk_common ${common} interface/transpose/transpose_desc.c interface/transpose/transpose_plan.c
                  ${BRISK_ARCH_DIR}/detect.c ${BRISK_ARCH_DIR}/float_state.c ${BRISK_ARCH_DIR}/ticks.c)
# These run once, only for `briskblas verify`, or beside kernels that take far longer.
brisk_sources(seldom_run driver/observe/judge*.c driver/observe/probes.c driver/observe/rivals.c driver/provider/library.c
              driver/provider/fallback.c driver/runtime/replacement.c driver/threads/cgroup.c driver/threads/allowance.c
              driver/provider/objects.c driver/provider/symbols.c driver/provider/loader.c driver/runtime/settings.c
              driver/lapack/blocked_qr.c driver/lapack/tall_qr.c driver/wisdom/wisdom.c
              driver/wisdom/wisdom_line.c driver/conv/cost.c interface/entry/second_opinion.c interface/entry/xerbla.c
              interface/lapack/gels.c)
set_source_files_properties(${seldom_run} PROPERTIES COMPILE_OPTIONS "${BRISK_FOR_SIZE}")
# Nothing that these call can throw, so like the kernels they do without unwind tables.
brisk_sources(without_unwinding driver/conv/*.c driver/observe/judge*.c driver/observe/probes.c)
set_property(SOURCE ${without_unwinding} APPEND PROPERTY COMPILE_OPTIONS ${BRISK_WITHOUT_UNWINDING})
if(BRISK_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  set_source_files_properties(driver/wisdom/wisdom.c driver/wisdom/wisdom_line.c driver/transpose/remember.c
                              driver/transpose/schedule.c PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
include(cmake/libraries.cmake)
include(cmake/relink.cmake)
include(cmake/libblas.cmake)
include(cmake/rows_as_data.cmake)

if(BRISK_BUILD_PROGRAMS)
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tools)
  include(cmake/python.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  function(brisk_add_skipped_test name reason)
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
  endfunction()
  add_subdirectory(ctest)
  add_subdirectory(test)
endif()

include(cmake/matrix.cmake)

# A build that is only for tests makes the archives only if one of its tests links them.
foreach(archive briskblas_static briskblas_matrix_static)
  if(BRISK_UNTESTED_ISAS AND TARGET ${archive})
    set_target_properties(${archive} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

set(BriskBLAS_FORTRAN_MODULE "${PROJECT_SOURCE_DIR}/include/briskblas.f90")
include(cmake/package/BriskBLASFortran.cmake)

if(BRISK_INSTALL)
  include(cmake/install.cmake)
endif()
