# The matrix toolkit: libbriskblas_matrix, its CUDA module, its example and its tests.
option(BRISK_BUILD_MATRIX "Build the matrix toolkit if LAPACKE is there" ON)
if(NOT BRISK_BUILD_MATRIX)
  return()
endif()

find_path(LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES openblas)
if(NOT LAPACKE_LIBRARY OR NOT LAPACKE_INCLUDE_DIR)
  message(STATUS "The matrix toolkit is left out: it needs LAPACKE (liblapacke-dev)")
  if(BUILD_TESTING)
    brisk_add_skipped_test(matrix "LAPACKE is missing")
  endif()
  return()
endif()

# Methods of a back end share their signatures, and not every one needs each parameter.
function(brisk_set_toolkit_flags name)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${BRISK_LIBRARY_FLAGS};-Wno-unused-parameter>")
endfunction()

add_library(brisk_toolkit OBJECT
  driver/matrix/algebra.c
  driver/matrix/arrange.c
  driver/matrix/context.c
  driver/matrix/csv/load.c
  driver/matrix/csv/number.c
  driver/matrix/csv/table.c
  driver/matrix/csv/write.c
  driver/matrix/elementwise.c
  driver/matrix/host.c
  driver/matrix/host_product.c
  driver/matrix/host_solve.c
  driver/matrix/order.c
  driver/matrix/pool.c
  interface/matrix/call.c
  interface/matrix/compute.c
  interface/matrix/context.c
  interface/matrix/make.c
  interface/matrix/select.c
  kernel/generic/matrix/move.c)
brisk_set_toolkit_flags(brisk_toolkit)
# After the system's folders, so that a cross compiler keeps its own C library's headers.
target_compile_options(brisk_toolkit PRIVATE "SHELL:-idirafter ${LAPACKE_INCLUDE_DIR}")
set(objects $<TARGET_OBJECTS:brisk_toolkit>)
if(BRISK_SANITIZE MATCHES "address")
  set_source_files_properties(driver/matrix/pool.c PROPERTIES COMPILE_DEFINITIONS BRISK_MARKS_BLOCKS)
endif()
if(BRISK_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  set_source_files_properties(driver/matrix/csv/load.c driver/matrix/csv/number.c driver/matrix/csv/table.c
                              PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()

# The element loops are built like each instruction set's widest complex kernels.
set(each_isa "")
foreach(isa ${BRISK_ISAS})
  string(APPEND each_isa "ISA(${isa})")
  foreach(letter c z)
    foreach(width 16 32 64)
      if(TARGET brisk_${isa}_${letter}${width})
        set(model brisk_${isa}_${letter}${width})
      endif()
    endforeach()
    set(name brisk_matrix_${isa}_${letter})
    add_library(${name} OBJECT kernel/generic/matrix/map.c kernel/generic/matrix/search.c kernel/generic/matrix/sort.c)
    foreach(property C_VISIBILITY_PRESET COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
      get_target_property(value ${model} ${property})
      list(FILTER value EXCLUDE REGEX "^SHELL:-Os") # only the main library must be small
      set_target_properties(${name} PROPERTIES ${property} "${value}")
    endforeach()
    target_compile_options(${name} PRIVATE -ftree-vectorize -ftree-slp-vectorize)
    list(APPEND objects $<TARGET_OBJECTS:${name}>)
  endforeach()
endforeach()

set(cuda_module briskblas_matrix_cuda)
set_source_files_properties(driver/matrix/host.c PROPERTIES COMPILE_DEFINITIONS "BRISK_EACH_ISA=${each_isa}")
set_source_files_properties(driver/matrix/module.c PROPERTIES
                            COMPILE_DEFINITIONS "BRISK_CUDA_MODULE=\"lib${cuda_module}.so\"")

# The static archive takes replacement.c from libbriskblas.a.
add_library(briskblas_matrix SHARED ${objects} driver/matrix/module.c driver/runtime/replacement.c)
brisk_set_toolkit_flags(briskblas_matrix)
brisk_publish(briskblas_matrix matrix)
brisk_set_exports(briskblas_matrix interface/matrix/exports.map)
brisk_set_install_rpath(briskblas_matrix "$ORIGIN")
target_link_libraries(briskblas_matrix PUBLIC briskblas PRIVATE "${LAPACKE_LIBRARY}" ${CMAKE_DL_LIBS} m)

add_library(briskblas_matrix_static STATIC ${objects} driver/matrix/no_module.c)
brisk_set_toolkit_flags(briskblas_matrix_static)
brisk_publish(briskblas_matrix_static matrix_static)
set_target_properties(briskblas_matrix_static PROPERTIES OUTPUT_NAME briskblas_matrix)
target_link_libraries(briskblas_matrix_static INTERFACE briskblas_static m)

include(cmake/matrix_cuda.cmake)

if(BRISK_BUILD_PROGRAMS)
  add_subdirectory(examples/state_estimation)
endif()
if(BUILD_TESTING)
  add_subdirectory(ctest/matrix)
endif()
