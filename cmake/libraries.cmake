# The shared and the static library, from the objects made so far.

foreach(list core fallback no_fallback standard_names wheel_names)
  set(${list} "")
endforeach()
brisk_take_objects(core)
brisk_add_objects(brisk_fallback driver/provider/fallback.c driver/provider/library.c)
brisk_take_objects(fallback)
brisk_add_objects(brisk_no_fallback driver/provider/no_fallback.c)
brisk_take_objects(no_fallback)
# What the command is made of, too: all but the BLAS names.
set(BRISK_CORE_OBJECTS ${core} ${fallback})

foreach(letter s d c z)
  set(routines interface/level3/gemm.c)
  if(letter MATCHES "[sd]")
    list(APPEND routines interface/level2/gemv.c interface/level3/syrk.c interface/level3/trsm.c)
  endif()
  brisk_add_objects(brisk_interface_${letter} ${routines} interface/level3/gemm_batch.c interface/transpose/matcopy.c
                    interface/transpose/transpose.c)
  brisk_set_type(brisk_interface_${letter} ${letter})
  brisk_take_objects(standard_names)
  foreach(bits 32 64)
    brisk_add_objects(brisk_wheel${bits}_${letter} ${routines})
    brisk_set_type(brisk_wheel${bits}_${letter} ${letter})
    target_compile_definitions(brisk_wheel${bits}_${letter} PRIVATE BRISK_WHEEL_BITS=${bits})
    brisk_take_objects(wheel_names)
  endforeach()
endforeach()

# Gives a library the public headers, and the name BriskBLAS::NAME that other projects know it by.
function(brisk_publish target name)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                             "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  add_library(BriskBLAS::${name} ALIAS ${target})
endfunction()

function(brisk_set_exports target map)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                             LINK_DEPENDS "${PROJECT_SOURCE_DIR}/${map}")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/${map}")
endfunction()

# Lets an installed library find libbriskblas.so.0 under any prefix, unless the packager has chosen a path.
function(brisk_set_install_rpath target path)
  if(NOT DEFINED CMAKE_INSTALL_RPATH)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${path}")
  endif()
endfunction()

add_library(briskblas SHARED ${core} ${fallback} ${standard_names} ${wheel_names})
brisk_publish(briskblas runtime)
brisk_set_exports(briskblas interface/exports.map)
target_link_libraries(briskblas PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${BRISK_ARCH_LIBRARIES})
# nodelete: our threads and their destructors outlive a dlclose. now: lazy binding needs kilobytes of stack.
target_link_options(briskblas PRIVATE LINKER:-z,nodelete LINKER:-z,now)

# The routines that LAPACK calls are asked for at the start, or the linker would take them from LAPACK's own archive.
# brisk_version marks a plugin as a copy of us, which must not serve as a fallback.
set(BRISK_STATIC_LINK_FLAG "-Wl,-z,nodelete,-z,now,-u,brisk_version")
foreach(routine sgemm dgemm cgemm zgemm sgemv dgemv ssyrk dsyrk strsm dtrsm)
  string(APPEND BRISK_STATIC_LINK_FLAG ",-u,${routine}_")
endforeach()

add_library(briskblas_static STATIC ${core} ${no_fallback} ${standard_names})
brisk_publish(briskblas_static briskblas_static)
set_target_properties(briskblas_static PROPERTIES OUTPUT_NAME briskblas)
target_link_libraries(briskblas_static INTERFACE pthread ${BRISK_ARCH_LIBRARIES})
target_link_options(briskblas_static INTERFACE ${BRISK_STATIC_LINK_FLAG})
