# The benchmark loads every library with dlopen, ours too, so that none captures another's calls.
add_executable(briskblas-bench main.c case.c sweep.c table.c timing.c batch.c conv.c rows.c transpose.c)
add_dependencies(briskblas-bench briskblas)
target_compile_definitions(briskblas-bench PRIVATE BRISKBLAS_PATH="$<TARGET_SONAME_FILE:briskblas>")
target_link_libraries(briskblas-bench PRIVATE brisk_row_data ${CMAKE_DL_LIBS} m)
set_target_properties(briskblas-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
