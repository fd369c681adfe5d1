# Compiler flags, and the object libraries that the library is made of.
include(CheckCCompilerFlag)

# The flags that a packager or a parent project has given. At link time, fast math would also make the library flush
# its host's subnormal numbers to zero.
get_directory_property(given COMPILE_OPTIONS)
list(FILTER given EXCLUDE REGEX "COMPILE_LANG") # they may be for another language; compiler.h catches the rest
get_directory_property(given_to_link LINK_OPTIONS)
string(APPEND given " ${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
string(APPEND given_to_link " ${CMAKE_SHARED_LINKER_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
foreach(type ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER ${type} type)
  string(APPEND given " ${CMAKE_C_FLAGS_${type}}")
  string(APPEND given_to_link " ${CMAKE_SHARED_LINKER_FLAGS_${type}} ${CMAKE_EXE_LINKER_FLAGS_${type}}")
endforeach()
string(JOIN "|" fast_math -ffast-math -Ofast -ffinite-math-only -funsafe-math-optimizations -fassociative-math
       -freciprocal-math -fno-signed-zeros -fno-honor-nans -fno-honor-infinities -ffp-model=fast)
if("${given} ${given_to_link}" MATCHES "${fast_math}")
  message(FATAL_ERROR "BriskBLAS cannot be built with ${CMAKE_MATCH_0}: its results depend on IEEE arithmetic")
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wvla;-Wstrict-prototypes>")
if(BRISK_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>")
endif()
if(BRISK_SANITIZE)
  add_compile_options(-fsanitize=${BRISK_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${BRISK_SANITIZE})
  add_compile_definitions(BRISK_KEEP_LOOPS)
endif()

# Contraction would let the compiler round two copies of one computation differently. A square root that sets errno
# would need libm.
set(BRISK_LIBRARY_FLAGS -Wmissing-prototypes -Wconversion -Wno-sign-conversion -ffp-contract=off
                        -fno-math-errno)
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  list(APPEND BRISK_LIBRARY_FLAGS -Wno-pass-failed)
else()
  # GCC would gather an unrolled tile's loads before its multiply-adds, and spill the sums; and it would
  # turn addressing modes into chains of additions.
  list(APPEND BRISK_LIBRARY_FLAGS -fno-tree-ter -fno-schedule-insns -fno-tree-slsr)
  # Padding before every function and every target of a jump would be a fiftieth of the library. Loops stay aligned.
  list(APPEND BRISK_LIBRARY_FLAGS -falign-jumps=1 -falign-functions=16:5)
endif()
if(BRISK_SANITIZE)
  list(APPEND BRISK_LIBRARY_FLAGS -O1)
elseif(CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_C_FLAGS_RELEASE STREQUAL "-O3 -DNDEBUG")
  list(APPEND BRISK_LIBRARY_FLAGS -O2) # CMake's own choice of -O3 only makes the tiles larger
elseif(NOT CMAKE_BUILD_TYPE AND NOT given MATCHES "(^|[ ;:])-O")
  list(APPEND BRISK_LIBRARY_FLAGS -O2) # within a project that has chosen no optimisation
endif()

# The automatic vectoriser would merge neighbouring fields into loads that must wait for the stores just before them, and
# Clang's raises flags in its idle lanes. Clang turns it on again at each -O, so these come last.
set(BRISK_SCALAR_FLAGS -fno-tree-vectorize -fno-tree-slp-vectorize)
list(APPEND BRISK_LIBRARY_FLAGS ${BRISK_SCALAR_FLAGS})

# For code that takes less room that way, and is no slower where it matters. A packager's choice is left alone.
set(BRISK_FOR_SIZE "")
if("-O2" IN_LIST BRISK_LIBRARY_FLAGS)
  set(BRISK_FOR_SIZE -Os ${BRISK_SCALAR_FLAGS})
endif()

# For code that no exception passes through. The kernels' tables alone would be a twentieth of the library. A build with
# -g still tells a debugger how to unwind.
set(BRISK_WITHOUT_UNWINDING "")
if(NOT BRISK_SANITIZE)
  set(BRISK_WITHOUT_UNWINDING -fno-asynchronous-unwind-tables -fno-unwind-tables)
endif()

# Skylake's microcode drops a loop from the decoded cache when its jump touches a 32-byte boundary. The
# portable kernels do without the padding against that.
foreach(flag -Wa,-mbranches-within-32B-boundaries -mbranches-within-32B-boundaries)
  string(MAKE_C_IDENTIFIER "BRISK_HAS${flag}" has_flag)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    check_c_compiler_flag(${flag} ${has_flag})
  endif()
  if(${has_flag})
    list(APPEND BRISK_LIBRARY_FLAGS "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:BRISK_IS_PORTABLE>>>:${flag}>")
    break()
  endif()
endforeach()

# The files that match the patterns, as paths from the top of the tree. A new file needs no mention in the build.
function(brisk_sources list)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  set(${list} ${files} PARENT_SCOPE)
endfunction()

function(brisk_add_objects name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN}) # built for the libraries that take its objects
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
  target_compile_options(${name} PRIVATE ${BRISK_LIBRARY_FLAGS})
  set_property(GLOBAL APPEND PROPERTY BRISK_OBJECTS "$<TARGET_OBJECTS:${name}>")
endfunction()

# Appends to a list the objects that have been added since the last call.
function(brisk_take_objects list)
  get_property(objects GLOBAL PROPERTY BRISK_OBJECTS)
  set_property(GLOBAL PROPERTY BRISK_OBJECTS "")
  set(${list} ${${list}} ${objects} PARENT_SCOPE)
endfunction()

# Defines what kernel/element.h needs.
function(brisk_set_type name letter)
  set(real_bytes 8)
  set(parts 1)
  if(letter MATCHES "[sc]")
    set(real_bytes 4)
  endif()
  if(letter MATCHES "[cz]")
    set(parts 2)
  endif()
  target_compile_definitions(${name} PRIVATE BRISK_LETTER=${letter} BRISK_REAL_BYTES=${real_bytes}
                                             BRISK_PARTS=${parts})
endfunction()
