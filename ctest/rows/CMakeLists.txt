# The test driver of every row. It opens the library with dlopen, so it takes test_support's settings but not its links.
add_executable(test_rows test_rows.c libraries.c trial.c ../support/harness.c ../support/xerbla.c)
add_dependencies(test_rows briskblas)
target_include_directories(test_rows PRIVATE ..)
target_compile_options(test_rows PRIVATE $<TARGET_PROPERTY:test_support,INTERFACE_COMPILE_OPTIONS>)
target_compile_definitions(test_rows PRIVATE $<TARGET_PROPERTY:test_support,INTERFACE_COMPILE_DEFINITIONS>
                                             BRISKBLAS_PATH="$<TARGET_SONAME_FILE:briskblas>"
                                             SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
target_link_libraries(test_rows PRIVATE brisk_row_data ${CMOCKA_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)
set_target_properties(test_rows PROPERTIES ENABLE_EXPORTS ON)

foreach(isa ${BRISK_ISAS})
  add_run(rows rows.${isa} BRISK_ISA=${isa} BRISK_FALLBACK=none BRISK_NUM_THREADS=2 OPENBLAS_NUM_THREADS=1)
endforeach()
