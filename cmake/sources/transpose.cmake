# The drivers and kernels of transposition. kernels.cmake explains the lists.
list(APPEND BRISK_DRIVERS
  driver/transpose/choice.c
  driver/transpose/in_place.c
  driver/transpose/measure.c
  driver/transpose/plan.c
  driver/transpose/problem.c
  driver/transpose/recurring.c
  driver/transpose/remember.c
  driver/transpose/run.c
  driver/transpose/schedule.c
  driver/transpose/transpose.c)
list(APPEND BRISK_KERNELS_PER_WIDTH
  kernel/generic/transpose_copy.c
  kernel/generic/transpose_exchange.c
  kernel/generic/transpose_listed.c
  kernel/generic/transpose_narrow.c
  kernel/generic/transpose_small.c
  kernel/generic/transpose_tiles.c)
list(APPEND BRISK_KERNELS
  kernel/generic/transpose_cells.c
  kernel/generic/transpose_far.c
  kernel/generic/transpose_lines.c
  kernel/generic/transpose_move.c
  kernel/generic/transpose_stack.c
  kernel/generic/transpose_table.c)
