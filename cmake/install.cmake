# What cmake --install installs.
include(CMakePackageConfigHelpers)

set(staging "${PROJECT_BINARY_DIR}/to-install")
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/BriskBLAS")

install(TARGETS briskblas EXPORT BriskBLAS LIBRARY NAMELINK_SKIP)
install(TARGETS briskblas_relink briskblas_static EXPORT BriskBLAS)
install(FILES "${BRISK_LINKER_SCRIPT}" TYPE LIB)
install(FILES $<TARGET_OBJECTS:brisk_anchor> TYPE LIB RENAME ${BRISK_ANCHOR_NAME})
install(FILES include/briskblas.h include/briskblas_hptt.h include/briskblas.f90 TYPE INCLUDE)
set(modules briskblas)

if(TARGET briskblas_matrix)
  install(TARGETS briskblas_matrix briskblas_matrix_static EXPORT BriskBLAS)
  install(FILES include/briskblas_matrix.h TYPE INCLUDE)
  list(APPEND modules briskblas-matrix)
endif()
if(TARGET briskblas_matrix_cuda)
  install(TARGETS briskblas_matrix_cuda LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
if(TARGET briskblas-command)
  install(TARGETS briskblas-command)
  install(FILES tools/briskblas.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()
if(TARGET brisk_libblas)
  install(TARGETS brisk_libblas LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/briskblas" NAMELINK_SKIP)
endif()

configure_package_config_file(cmake/package/BriskBLASConfig.cmake.in "${staging}/BriskBLASConfig.cmake"
                              INSTALL_DESTINATION "${package_folder}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file("${staging}/BriskBLASConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(EXPORT BriskBLAS NAMESPACE BriskBLAS:: FILE BriskBLASTargets.cmake DESTINATION "${package_folder}")
install(FILES "${staging}/BriskBLASConfig.cmake" "${staging}/BriskBLASConfigVersion.cmake"
              cmake/package/BriskBLASFortran.cmake DESTINATION "${package_folder}")

# A static link must name the other libraries, and the runtimes that OpenBLAS's shared library is seen to need.
set(static_libraries "")
foreach(library "${LAPACKE_LIBRARY}" "${OPENBLAS_LIBRARY}")
  brisk_link_flag(flag "${library}")
  string(REGEX REPLACE "\"(.*)/lib([^/]+)\\.so\"" "-L\"\\1\" -l\\2" flag "${flag}")
  string(APPEND static_libraries "${flag}")
endforeach()
execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${OPENBLAS_LIBRARY}" OUTPUT_VARIABLE headers ERROR_QUIET)
foreach(runtime gomp gfortran)
  if(headers MATCHES "NEEDED +lib${runtime}")
    string(APPEND static_libraries " -l${runtime}")
  endif()
endforeach()
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libquadmath.a OUTPUT_VARIABLE quadmath)
if(static_libraries MATCHES "-lgfortran" AND IS_ABSOLUTE "${quadmath}") # libgfortran needs it, where there is one
  string(APPEND static_libraries " -lquadmath")
endif()

# A program that asked pkg-config for openblas expects to find cblas.h.
set(cblas_flag "")
if(CBLAS_INCLUDE_DIR AND NOT CBLAS_INCLUDE_DIR IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
  set(cblas_flag " -I\"${CBLAS_INCLUDE_DIR}\"")
endif()

foreach(kind lib include)
  string(TOUPPER ${kind} upper)
  set(${kind}dir "${CMAKE_INSTALL_${upper}DIR}")
  if(NOT IS_ABSOLUTE "${${kind}dir}")
    string(PREPEND ${kind}dir "\${prefix}/")
  endif()
endforeach()

# The prefix is filled in last, since cmake --install --prefix may change it.
set(prefix "@brisk_prefix@")
install(CODE [[
  get_filename_component(brisk_prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  string(REPLACE " " "\\ " brisk_prefix "${brisk_prefix}")]])
foreach(module ${modules})
  configure_file(cmake/package/${module}.pc.in "${staging}/${module}.pc.in" @ONLY)
  install(CODE "configure_file([[${staging}/${module}.pc.in]] [[${staging}/${module}.pc]] @ONLY)")
  install(FILES "${staging}/${module}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
