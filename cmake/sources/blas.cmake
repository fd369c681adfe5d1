# The drivers and kernels of the BLAS products and triangles. kernels.cmake explains the lists.
list(APPEND BRISK_DRIVERS
  driver/gemm/batch.c
  driver/gemm/gemm.c
  driver/gemm/packed.c
  driver/gemm/shortcuts.c
  driver/gemm/skinny.c
  driver/gemm/tuned.c
  driver/real/real.c)
list(APPEND BRISK_KERNELS_PER_WIDTH
  kernel/generic/gemm_tiles.c
  kernel/generic/gemm_transposers.c)
list(APPEND BRISK_KERNELS
  kernel/generic/gemm_direct.c
  kernel/generic/gemm_dots.c
  kernel/generic/gemm_flipped.c
  kernel/generic/gemm_narrow.c
  kernel/generic/gemm_pack.c
  kernel/generic/gemm_packed.c
  kernel/generic/gemm_shallow.c
  kernel/generic/gemm_stream.c
  kernel/generic/gemm_table.c
  kernel/generic/gemm_transpose.c)
list(APPEND BRISK_REAL_KERNELS_PER_WIDTH
  kernel/generic/gemm_across.c
  kernel/generic/gemv_tiles.c
  kernel/generic/trsm_tiles.c)
list(APPEND BRISK_REAL_KERNELS
  kernel/generic/gemv.c
  kernel/generic/gemv_short.c
  kernel/generic/syrk.c
  kernel/generic/trsm.c)
