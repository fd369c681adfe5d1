add_library(estimator OBJECT checks.c estimator.c least_squares.c model.c start.c)
target_link_libraries(estimator PUBLIC briskblas_matrix m)
target_include_directories(estimator PUBLIC .)

add_executable(state_estimation main.c grid.c)
target_link_libraries(state_estimation PRIVATE estimator briskblas_matrix m)

# What bench/state_estimation.py loads.
add_library(state_estimation_bench MODULE "${PROJECT_SOURCE_DIR}/bench/state_estimation.c")
target_link_libraries(state_estimation_bench PRIVATE estimator briskblas_matrix)

set_target_properties(state_estimation state_estimation_bench PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
