# The tests that are driven by rows. They open the library with dlopen, so they take test_support's settings but not its
# links.
add_library(row_support OBJECT libraries.c model.c system.c trial.c ../support/harness.c ../support/xerbla.c)
add_dependencies(row_support briskblas)
target_include_directories(row_support PUBLIC ..)
target_compile_options(row_support PUBLIC $<TARGET_PROPERTY:test_support,INTERFACE_COMPILE_OPTIONS>)
target_compile_definitions(row_support PUBLIC $<TARGET_PROPERTY:test_support,INTERFACE_COMPILE_DEFINITIONS>
                                              BRISKBLAS_PATH="$<TARGET_SONAME_FILE:briskblas>"
                                              SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
target_link_libraries(row_support PUBLIC brisk_row_data ${CMOCKA_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

foreach(name rows exact large systems estimates systems_as_guest orthogonal norms)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE row_support brisk_row_data)
  set_target_properties(test_${name} PROPERTIES ENABLE_EXPORTS ON)
endforeach()
if(NOT BRISK_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  target_sources(test_large PRIVATE ../support/scarcity.c)
  target_sources(test_systems_as_guest PRIVATE ../support/scarcity.c)
endif()

foreach(isa ${BRISK_ISAS})
  add_run(rows rows.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none BRISK_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1)
  add_run(exact exact.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none BRISK_NUM_THREADS=2)
  add_run(norms norms.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none OPENBLAS_NUM_THREADS=1)
  add_run(large large.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none BRISK_NUM_THREADS=)
  add_run(large large.${isa}.routes BRISK_ISA=${isa} BRISK_VERBOSE=1 BRISK_NUM_THREADS= OPENBLAS_NUM_THREADS=1)
  add_run(systems systems.${isa} BRISK_ISA=${isa} BRISK_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1)
  add_run(estimates estimates.${isa} BRISK_ISA=${isa} BRISK_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1)
  add_run(orthogonal orthogonal.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none BRISK_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1)
  add_run(systems_as_guest systems_as_guest.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none BRISK_NUM_THREADS= OPENBLAS_NUM_THREADS=1)
  add_run(systems_as_guest systems.${isa}.routes BRISK_ISA=${isa} BRISK_VERBOSE=1 BRISK_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1)
endforeach()
