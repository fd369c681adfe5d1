# BriskBLAS::fortran. A compiled module suits one compiler only, so the project that uses it builds it from source.
get_property(BriskBLAS_LANGUAGES GLOBAL PROPERTY ENABLED_LANGUAGES)
if(BriskBLAS_LANGUAGES MATCHES "Fortran" AND NOT TARGET BriskBLAS::fortran)
  add_library(briskblas_fortran STATIC EXCLUDE_FROM_ALL "${BriskBLAS_FORTRAN_MODULE}")
  set_target_properties(briskblas_fortran PROPERTIES POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/briskblas-fortran")
  target_include_directories(briskblas_fortran INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/briskblas-fortran")
  target_link_libraries(briskblas_fortran PUBLIC BriskBLAS::briskblas)
  add_library(BriskBLAS::fortran ALIAS briskblas_fortran)
endif()
unset(BriskBLAS_LANGUAGES)
