# The shared and the static library, from the objects made so far.
include(CheckCSourceCompiles)

foreach(list core fallback no_fallback typed_names shared_rows static_rows)
  set(${list} "")
endforeach()
brisk_take_objects(core)
brisk_add_objects(brisk_fallback driver/provider/fallback.c)
brisk_take_objects(fallback)
brisk_add_objects(brisk_no_fallback driver/provider/no_fallback.c)
brisk_take_objects(no_fallback)
# What the command is made of, too: all but the BLAS names.
set(BRISK_CORE_OBJECTS ${core} ${fallback})

# The files of the interface that are built once for each type: all four, unless a line of the file says
# "Built for: real types", "complex types" or "doubles". Those that include entries.h are rows, named after their
# routines.
brisk_sources(typed interface/level2/*.c interface/level3/*.c interface/lapack/*.c interface/transpose/*.c)
list(FILTER typed EXCLUDE REGEX "transpose_(desc|plan)")
set(routines "")
set(called_by_lapack "")
foreach(letter s d c z)
  set(rows "")
  set(others "")
  set(other_types complex)
  if(letter MATCHES "[cz]")
    set(other_types real)
  endif()
  foreach(file ${typed})
    file(STRINGS ${file} marks REGEX "^/\\* Built for: |^#include .*/entries.h")
    get_filename_component(routine ${file} NAME_WE)
    if(marks MATCHES "${other_types} types" OR (marks MATCHES "doubles" AND NOT letter STREQUAL "d"))
      continue()
    elseif(NOT marks MATCHES "entries.h")
      list(APPEND others ${file})
      continue()
    endif()
    list(APPEND rows ${file})
    string(APPEND routines "\"${letter}${routine}\",")
    if(file MATCHES "/level[23]/")
      string(APPEND called_by_lapack ",-u,${letter}${routine}_")
    endif()
  endforeach()
  set(BRISK_ROWS_${letter} ${rows})

  brisk_add_objects(brisk_typed_${letter} ${others})
  brisk_take_objects(typed_names)
  brisk_add_objects(brisk_rows_${letter} ${rows})
  brisk_take_objects(shared_rows)
  # The linker gives each name to one library, so LAPACK's in the archive would leave nothing to forward to.
  list(FILTER rows EXCLUDE REGEX "/lapack/")
  brisk_add_objects(brisk_static_rows_${letter} ${rows})
  target_compile_definitions(brisk_static_rows_${letter} PRIVATE BRISK_STATIC)
  brisk_take_objects(static_rows)
  foreach(name typed rows static_rows)
    brisk_set_type(brisk_${name}_${letter} ${letter})
  endforeach()
endforeach()
set_source_files_properties(driver/runtime/settings.c PROPERTIES COMPILE_DEFINITIONS "BRISK_ROUTINES=${routines}")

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

add_library(briskblas SHARED ${core} ${fallback} ${typed_names} ${shared_rows})
brisk_publish(briskblas runtime)
brisk_set_exports(briskblas interface/exports.map)
target_link_libraries(briskblas PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${BRISK_ARCH_LIBRARIES})
# Local symbols would be a twentieth of the file, and relocations in their long form a fiftieth. The first stay in any
# build for debugging, and the second where the C library is too old to read the short form.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT BRISK_SANITIZE AND NOT "${given} ${given_to_link}" MATCHES "(^|[ ;:])-g")
  target_link_options(briskblas PRIVATE LINKER:--strip-all)
endif()
set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:--fatal-warnings LINKER:-z,pack-relative-relocs)
check_c_source_compiles("#include <features.h>\nint new_enough[__GLIBC_PREREQ(2, 36) ? 1 : -1];\nint main(void) { return 0; }"
                        BRISK_HAS_SHORT_RELOCATIONS)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(BRISK_HAS_SHORT_RELOCATIONS)
  target_link_options(briskblas PRIVATE LINKER:-z,pack-relative-relocs)
endif()
# Some kernels are built for a vector width at which nothing calls them.
target_link_options(briskblas PRIVATE LINKER:--gc-sections)
# nodelete: our threads and their destructors outlive a dlclose. now: lazy binding needs kilobytes of stack.
target_link_options(briskblas PRIVATE LINKER:-z,nodelete LINKER:-z,now)

# The routines that LAPACK calls are asked for at the start, or the linker would take them from LAPACK's own archive.
# brisk_version marks a plugin as a copy of us, which must not serve as a fallback.
set(BRISK_STATIC_LINK_FLAG "-Wl,-z,nodelete,-z,now,-u,brisk_version${called_by_lapack}")

add_library(briskblas_static STATIC ${core} ${no_fallback} ${typed_names} ${static_rows})
brisk_publish(briskblas_static briskblas_static)
set_target_properties(briskblas_static PROPERTIES OUTPUT_NAME briskblas)
target_link_libraries(briskblas_static INTERFACE pthread ${BRISK_ARCH_LIBRARIES})
target_link_options(briskblas_static INTERFACE ${BRISK_STATIC_LINK_FLAG})
