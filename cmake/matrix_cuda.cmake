# The toolkit's CUDA back end: a module that libbriskblas_matrix loads on request. Nothing else links CUDA.
option(BRISK_CUDA "Build the matrix toolkit's CUDA back end if nvcc is there" ON)
if(NOT BRISK_CUDA OR BRISK_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

# Machine code also runs on later devices of its major version. Any other device needs the PTX that comes with 75,
# which only a driver as new as nvcc can compile.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75 80-real 90-real)
  set(builds_for_every_device ON)
endif()
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cusolver)
  message(STATUS "The CUDA back end is left out: it needs nvcc 12 or later, with cuBLAS and cuSOLVER")
  return()
endif()

if(builds_for_every_device AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 70-real)
endif()
if(builds_for_every_device AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
endif()

add_library(${cuda_module} MODULE driver/matrix/cuda.c driver/matrix/cuda_algebra.c driver/matrix/cuda_device.c
            kernel/cuda/move.cu kernel/cuda/order.cu)
foreach(letter c z)
  add_library(brisk_cuda_${letter} OBJECT kernel/cuda/map.cu)
  brisk_set_type(brisk_cuda_${letter} ${letter})
  target_sources(${cuda_module} PRIVATE $<TARGET_OBJECTS:brisk_cuda_${letter}>)
endforeach()

# Without fused multiply-adds, an element function rounds as it does on the host.
set(cuda_flags --fmad=false $<$<BOOL:${BRISK_WERROR}>:--Werror=all-warnings>)
foreach(name ${cuda_module} brisk_cuda_c brisk_cuda_z)
  brisk_set_toolkit_flags(${name})
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
endforeach()
target_link_libraries(${cuda_module} PRIVATE CUDA::cublas CUDA::cusolver ${CMAKE_DL_LIBS})
set_target_properties(${cuda_module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # CUDA is seldom on the search path
target_link_options(${cuda_module} PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
