cmake_minimum_required(VERSION 3.18)

file(STRINGS include/briskblas.h version_lines REGEX "^#define BRISK_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(BriskBLAS VERSION ${version} DESCRIPTION "Fast small linear algebra behind the BLAS names" LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(BUILD_TESTING "Build the tests" ${is_top_level})
option(BRISK_BUILD_PROGRAMS "Build the command, the benchmark and the examples" ${is_top_level})
option(BRISK_WERROR "Treat warnings as errors" OFF)
set(BRISK_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
set(BRISK_UNSANITIZED_ISAS "" CACHE STRING "Instruction sets whose kernels are built without them, to save time")

if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

include(cmake/flags.cmake)
include(cmake/kernels.cmake)

brisk_add_objects(brisk_common
  driver/conv/choice.c
  driver/conv/cost.c
  driver/conv/measure.c
  driver/conv/plan.c
  driver/conv/remember.c
  driver/conv/run.c
  driver/conv/window.c
  driver/conv/windowed.c
  driver/conv/windowed_schedule.c
  driver/conv/winograd.c
  driver/conv/winograd_tiles.c
  driver/gemm/batch.c
  driver/gemm/gemm.c
  driver/gemm/packed.c
  driver/gemm/skinny.c
  driver/gemm/tuned.c
  driver/real/real.c
  driver/runtime/caller.c
  driver/runtime/error.c
  driver/runtime/fallback.c
  driver/runtime/library.c
  driver/runtime/loader.c
  driver/runtime/names.c
  driver/runtime/objects.c
  driver/runtime/pool.c
  driver/runtime/report.c
  driver/runtime/scratch.c
  driver/runtime/settings.c
  driver/runtime/tally.c
  driver/runtime/thread_limit.c
  driver/runtime/trace.c
  driver/runtime/wisdom.c
  driver/runtime/wisdom_file.c
  driver/runtime/wisdom_line.c
  driver/transpose/choice.c
  driver/transpose/in_place.c
  driver/transpose/measure.c
  driver/transpose/plan.c
  driver/transpose/problem.c
  driver/transpose/recurring.c
  driver/transpose/remember.c
  driver/transpose/run.c
  driver/transpose/schedule.c
  driver/transpose/transpose.c
  driver/verify/verify.c
  interface/conv.c
  interface/conv_desc.c
  interface/transpose_desc.c
  interface/general.c
  interface/private.c
  interface/xerbla.c
  ${BRISK_ARCH_DIR}/detect.c
  ${BRISK_ARCH_DIR}/float_state.c)
if(BRISK_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  set_source_files_properties(driver/runtime/wisdom_file.c driver/runtime/wisdom_line.c driver/transpose/remember.c
                              driver/transpose/schedule.c PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
# What the command is made of, too: all but the BLAS names.
get_property(BRISK_CORE_OBJECTS GLOBAL PROPERTY BRISK_OBJECTS)
foreach(letter s d c z)
  set(routines interface/gemm.c)
  if(letter MATCHES "[sd]")
    list(APPEND routines interface/gemv.c interface/syrk.c interface/trsm.c)
  endif()
  brisk_add_objects(brisk_interface_${letter} ${routines} interface/gemm_batch.c interface/matcopy.c
                    interface/transpose.c)
  brisk_set_type(brisk_interface_${letter} ${letter})
  foreach(bits 32 64)
    brisk_add_objects(brisk_wheel${bits}_${letter} ${routines})
    brisk_set_type(brisk_wheel${bits}_${letter} ${letter})
    target_compile_definitions(brisk_wheel${bits}_${letter} PRIVATE BRISK_WHEEL_BITS=${bits})
  endforeach()
endforeach()

get_property(objects GLOBAL PROPERTY BRISK_OBJECTS)
add_library(briskblas SHARED ${objects})
set(exports "${PROJECT_SOURCE_DIR}/interface/exports.map")
set_target_properties(briskblas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${exports}")
target_include_directories(briskblas PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(briskblas PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${BRISK_ARCH_LIBRARIES})
# nodelete: our threads and their destructors outlive a dlclose. now: lazy binding needs kilobytes of stack.
target_link_options(briskblas PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete LINKER:-z,now)

if(BRISK_BUILD_PROGRAMS)
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tools)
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
