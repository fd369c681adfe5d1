# Every routine's row as data, with no entry points, for the test driver and the benchmark. Link brisk_row_data.
brisk_sources(judges driver/observe/judge*.c driver/observe/probes.c)
add_library(brisk_row_calls STATIC EXCLUDE_FROM_ALL bench/row_call.c interface/entry/arguments.c ${judges})
target_link_libraries(brisk_row_calls PUBLIC m)
target_include_directories(brisk_row_calls PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")

add_library(brisk_row_data INTERFACE)
target_link_libraries(brisk_row_data INTERFACE brisk_row_calls)
foreach(letter s d c z)
  add_library(brisk_row_data_${letter} OBJECT EXCLUDE_FROM_ALL ${BRISK_ROWS_${letter}})
  target_link_libraries(brisk_row_data_${letter} PRIVATE brisk_row_calls)
  target_compile_definitions(brisk_row_data_${letter} PRIVATE BRISK_ROW_ONLY)
  brisk_set_type(brisk_row_data_${letter} ${letter})
  # As objects, since nothing names their constructors and an archive would drop them.
  target_sources(brisk_row_data INTERFACE $<TARGET_OBJECTS:brisk_row_data_${letter}>)
endforeach()
