# What -lbriskblas means: a linker script that names our library, and then the rest of BLAS and LAPACK. As mere
# dependencies of ours, those would fail with "DSO missing from command line".

add_library(brisk_anchor OBJECT interface/link/anchor.c)
target_include_directories(brisk_anchor PRIVATE include)
# It goes into other people's programs, whatever compiler builds them.
target_compile_options(brisk_anchor PRIVATE -g0 -fno-lto -fno-sanitize=all)
set_target_properties(brisk_anchor PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

if(OPENBLAS_LIBRARY)
  target_compile_definitions(brisk_anchor PRIVATE WITH_OPENBLAS)
else()
  message(STATUS "OpenBLAS was not found (libopenblas-dev), so -lbriskblas will bring no other BLAS or LAPACK")
endif()

# A space and how to link a library; nothing if it was not found. By name where the linker looks anyway, so that the
# system's choice among builds of OpenBLAS still holds.
function(brisk_link_flag result library)
  get_filename_component(folder "${library}" DIRECTORY)
  if(NOT library)
    set(${result} "" PARENT_SCOPE)
  elseif(folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES AND library MATCHES "/lib([^/]+)\\.so$")
    set(${result} " -l${CMAKE_MATCH_1}" PARENT_SCOPE)
  else()
    set(${result} " \"${library}\"" PARENT_SCOPE)
  endif()
endfunction()

brisk_link_flag(openblas "${OPENBLAS_LIBRARY}")
brisk_link_flag(lapacke "${LAPACKE_LIBRARY}")
set(others "${openblas}${lapacke}")
if(others)
  set(others " AS_NEEDED(${others} )")
endif()

function(brisk_write_linker_script path anchor library)
  file(GENERATE OUTPUT "${path}" CONTENT "/* GNU ld script. To preload BriskBLAS or dlopen it, use libbriskblas.so.0. */
INPUT( ${anchor} ${library}${others} )
")
endfunction()

# The installed one names the files beside it, and so may be staged or moved.
set(BRISK_LINKER_SCRIPT "${PROJECT_BINARY_DIR}/to-install/libbriskblas.so")
set(BRISK_ANCHOR_NAME libbriskblas_anchor.o)
brisk_write_linker_script("${BRISK_LINKER_SCRIPT}" ${BRISK_ANCHOR_NAME} libbriskblas.so.0)

set(script_in_build "${PROJECT_BINARY_DIR}/relink/$<CONFIG>/libbriskblas.so")
brisk_write_linker_script("${script_in_build}" "\"$<TARGET_OBJECTS:brisk_anchor>\""
                          "\"$<TARGET_SONAME_FILE:briskblas>\"")
add_dependencies(briskblas brisk_anchor)

add_library(briskblas_relink INTERFACE)
brisk_publish(briskblas_relink briskblas)
target_link_libraries(briskblas_relink INTERFACE briskblas "$<BUILD_INTERFACE:${script_in_build}>"
                      "$<INSTALL_INTERFACE:$<TARGET_FILE_DIR:BriskBLAS::runtime>/libbriskblas.so>")
