# The drivers and kernels of convolution. kernels.cmake explains the lists.
list(APPEND BRISK_DRIVERS
  driver/conv/choice.c
  driver/conv/cost.c
  driver/conv/filters.c
  driver/conv/in_one_pass.c
  driver/conv/measure.c
  driver/conv/plan.c
  driver/conv/regions.c
  driver/conv/remember.c
  driver/conv/run.c
  driver/conv/window.c
  driver/conv/windowed.c
  driver/conv/windowed_schedule.c
  driver/conv/winograd.c
  driver/conv/winograd_guard.c
  driver/conv/winograd_plain.c
  driver/conv/winograd_tiles.c)
list(APPEND BRISK_REAL_KERNELS_PER_WIDTH
  kernel/generic/conv_filters.c
  kernel/generic/conv_planes.c)
list(APPEND BRISK_REAL_KERNELS
  kernel/generic/conv_move.c
  kernel/generic/conv_passes.c
  kernel/generic/conv_slide.c
  kernel/generic/conv_table.c
  kernel/generic/winograd_guard.c
  kernel/generic/winograd_multiply.c
  kernel/generic/winograd_transforms.c)
