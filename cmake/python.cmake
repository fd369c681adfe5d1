# The Python package holds the library and the command, in its folder lib.
if(SKBUILD)
  install(FILES $<TARGET_FILE:briskblas> DESTINATION briskblas/lib RENAME libbriskblas.so.0)
  install(TARGETS briskblas-command DESTINATION briskblas/lib)
  return()
endif()

# For the tests and benchmarks: with this build's folder python on its path, a Python imports the package.
set(package "${PROJECT_BINARY_DIR}/python/briskblas")
file(REMOVE_RECURSE "${package}")
file(MAKE_DIRECTORY "${package}/lib" "${package}/startup")
brisk_sources(modules python/briskblas/*.py python/briskblas/startup/*.py)
foreach(module ${modules})
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${module}" "${PROJECT_BINARY_DIR}/${module}" SYMBOLIC)
endforeach()
foreach(name libbriskblas.so.0 briskblas)
  file(CREATE_LINK ../../../${name} "${package}/lib/${name}" SYMBOLIC)
endforeach()
