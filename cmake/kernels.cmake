# Compiles the generic kernels once per instruction set and element type. Only these objects get -m flags.

# Each family adds its files to these lists:
#   BRISK_DRIVERS                                       compiled once
#   BRISK_KERNELS                                       for the widest vectors of each instruction set
#   BRISK_KERNELS_PER_WIDTH                             for every vector width
#   BRISK_REAL_KERNELS, BRISK_REAL_KERNELS_PER_WIDTH    likewise, for the real types alone
foreach(list DRIVERS KERNELS KERNELS_PER_WIDTH REAL_KERNELS REAL_KERNELS_PER_WIDTH)
  set(BRISK_${list} "") # a parent project's variables are visible here
endforeach()
foreach(family blas conv transpose)
  include(cmake/sources/${family}.cmake)
endforeach()

# brisk_add_isa(NAME FOLDER WIDTHS narrowest..widest [FLAGS ...]); FOLDER holds simd.h and shapes.h.
function(brisk_add_isa isa folder)
  cmake_parse_arguments(arg "" "" "WIDTHS;FLAGS" ${ARGN})
  list(GET arg_WIDTHS -1 widest)
  brisk_add_objects(brisk_${isa} kernel/generic/table.c)
  set(targets brisk_${isa})
  foreach(letter s d c z)
    foreach(width ${arg_WIDTHS})
      set(name brisk_${isa}_${letter}${width})
      brisk_add_objects(${name} ${BRISK_KERNELS_PER_WIDTH})
      if(letter MATCHES "[sd]")
        target_sources(${name} PRIVATE ${BRISK_REAL_KERNELS_PER_WIDTH})
      endif()
      if(width EQUAL widest)
        target_sources(${name} PRIVATE ${BRISK_KERNELS})
        if(letter MATCHES "[sd]")
          target_sources(${name} PRIVATE ${BRISK_REAL_KERNELS})
        endif()
      endif()
      brisk_set_type(${name} ${letter})
      target_compile_definitions(${name} PRIVATE BRISK_VECTOR_BYTES=${width} BRISK_WIDEST_BYTES=${widest})
      target_compile_options(${name} PRIVATE ${arg_FLAGS})
      list(APPEND targets ${name})
    endforeach()
  endforeach()
  foreach(name ${targets})
    target_include_directories(${name} PRIVATE ${folder})
    target_compile_definitions(${name} PRIVATE BRISK_ISA=${isa})
    if(isa IN_LIST BRISK_UNTESTED_ISAS)
      target_compile_options(${name} PRIVATE -fno-sanitize=all -g0 -O0)
    endif()
  endforeach()
  set(BRISK_ISAS ${BRISK_ISAS} ${isa} PARENT_SCOPE)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(BRISK_ARCH_DIR kernel/x86_64)
  brisk_add_isa(avx512 kernel/x86_64/avx512 WIDTHS 16 32 64
                FLAGS -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mbmi2)
  brisk_add_isa(avx2 kernel/x86_64/avx2 WIDTHS 16 32 FLAGS -mavx2 -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(BRISK_ARCH_DIR kernel/arm64)
  brisk_add_isa(neon kernel/arm64/neon WIDTHS 16)
else()
  set(BRISK_ARCH_DIR kernel/generic/portable)
  set(BRISK_ARCH_LIBRARIES m)
endif()
brisk_add_isa(portable kernel/generic/portable WIDTHS 16)
