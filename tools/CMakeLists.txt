# The command holds its own copy of the drivers, so that tune and info need no exported symbol.
file(RELATIVE_PATH library_from_command "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(briskblas-command ${sources} ${BRISK_CORE_OBJECTS})
add_dependencies(briskblas-command briskblas)
target_compile_definitions(briskblas-command PRIVATE LIBRARY_FROM_COMMAND="${library_from_command}")
target_compile_options(briskblas-command PRIVATE -Wmissing-prototypes)
target_include_directories(briskblas-command PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(briskblas-command PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${BRISK_ARCH_LIBRARIES} m)
set_target_properties(briskblas-command PROPERTIES OUTPUT_NAME briskblas
                                                   RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
