# A libblas.so.3 for a distribution's alternatives. It is an ELF filter: it has the names of OpenBLAS's libblas.so.3,
# without versions, and the loader takes each from BriskBLAS if it is there, and else from OpenBLAS.

set(BRISK_LIBBLAS_MODEL "" CACHE FILEPATH "OpenBLAS's libblas.so.3. With it, a libblas.so.3 of ours is built")
if(NOT BRISK_LIBBLAS_MODEL)
  return()
endif()

execute_process(COMMAND "${CMAKE_NM}" --dynamic --defined-only --portability "${BRISK_LIBBLAS_MODEL}"
                OUTPUT_VARIABLE table)
string(REGEX MATCHALL "[A-Za-z0-9_]+ [TWi] " names "${table}")
list(TRANSFORM names REPLACE " . $" "")
if(NOT dgemm_ IN_LIST names OR NOT OPENBLAS_LIBRARY)
  message(FATAL_ERROR "libblas.so.3 needs OpenBLAS, and its libblas.so.3 as BRISK_LIBBLAS_MODEL")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${BRISK_LIBBLAS_MODEL}")

# A folder of its own, so that a search path that finds our other libraries does not find this one.
set(folder "${PROJECT_BINARY_DIR}/libblas")
list(JOIN names " = brisk_placeholder;\n" aliases)
file(GENERATE OUTPUT "${folder}/names.ld" CONTENT "${aliases} = brisk_placeholder;\n")
file(GENERATE OUTPUT "${folder}/exports.map" CONTENT "{ global: ${names}; local: *; };\n")

add_library(brisk_libblas SHARED interface/link/placeholder.c)
target_compile_options(brisk_libblas PRIVATE -fno-lto) # the optimiser would not see the aliases
set_target_properties(brisk_libblas PROPERTIES OUTPUT_NAME blas SOVERSION 3 LIBRARY_OUTPUT_DIRECTORY "${folder}"
                      INTERPROCEDURAL_OPTIMIZATION OFF LINK_DEPENDS "${folder}/names.ld;${folder}/exports.map")
brisk_set_install_rpath(brisk_libblas "$ORIGIN/..")
target_link_options(brisk_libblas PRIVATE "${folder}/names.ld" "LINKER:--version-script=${folder}/exports.map"
                    LINKER:--auxiliary=libbriskblas.so.0 LINKER:--auxiliary=libopenblas.so.0)
# Dependencies too, since the loader says nothing of an auxiliary library that is missing.
target_link_libraries(brisk_libblas PRIVATE -Wl,--no-as-needed briskblas "${OPENBLAS_LIBRARY}")
