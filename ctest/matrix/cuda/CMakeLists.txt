# The CUDA back end's tests. Those named matrix.cuda need a device; the others check its logic on the host.
foreach(type float double)
  add_executable(test_matrix_power_${type} test_matrix_power.c)
  target_link_libraries(test_matrix_power_${type} PRIVATE test_support)
  target_include_directories(test_matrix_power_${type} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(test_matrix_power_${type} PRIVATE REAL=${type})
  add_run(matrix_power_${type} matrix_power_${type})
endforeach()

if(NOT TARGET ${cuda_module})
  brisk_add_skipped_test(matrix.cuda "the CUDA back end was not built")
  return()
endif()

add_dependencies(test_matrix ${cuda_module})
add_run(matrix matrix.cuda TEST_BACKEND=cuda)
add_test_program(matrix_stream)
target_link_libraries(test_matrix_stream PRIVATE matrix_support CUDA::cudart_static)
add_dependencies(test_matrix_stream ${cuda_module})
add_run(matrix_stream matrix.cuda.stream TEST_BACKEND=cuda)

# In a folder of its own, where no other test can take it for the driver.
add_library(cuda_stand_in SHARED stand_in.c)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/stand_in")
target_include_directories(cuda_stand_in PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_include_directories(cuda_stand_in SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(cuda_stand_in PRIVATE -Wno-unused-parameter)
add_test_program(matrix_stand_in ../../../driver/matrix/cuda.c ../../../driver/matrix/cuda_device.c)
target_link_libraries(test_matrix_stand_in PRIVATE cuda_stand_in briskblas_matrix_static "${LAPACKE_LIBRARY}")
target_link_options(test_matrix_stand_in PRIVATE LINKER:--disable-new-dtags) # before LD_LIBRARY_PATH
add_run(matrix_stand_in matrix_stand_in OPENBLAS_NUM_THREADS=1)
