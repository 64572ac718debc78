if(NOT ESESIM_ALL_TESTS)
  esesim_test(rtl skipped_test.cpp)
  return()
endif()

find_package(verilator 5 REQUIRED)
file(GLOB hardware CONFIGURE_DEPENDS verilog/*.v)

# A library of code that Verilator writes, compiled in one piece and without our warnings.
function(verilated_library name)
  add_library(${name} STATIC)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE -w ${ARGN})
  target_compile_definitions(${name} PUBLIC VL_TIME_CONTEXT)
endfunction()

function(hide_warnings name)
  get_target_property(folders ${name} INTERFACE_INCLUDE_DIRECTORIES)
  set_target_properties(${name} PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${folders}")
endfunction()

# The channel alone, as fast as Verilator makes it, for tests/bench.
verilated_library(verilated_peer -O3)
verilate(verilated_peer PREFIX Vpeer TOP_MODULE sparse_channel SOURCES ${hardware}
  VERILATOR_ARGS -O3 --x-assign fast --x-initial fast --noassert -GBLOCK_BITS=1)
hide_warnings(verilated_peer)

add_library(rtl_peer STATIC peer.cpp test_matrix.cpp)
target_compile_options(rtl_peer PRIVATE -O2)
target_include_directories(rtl_peer PUBLIC ..)
target_link_libraries(rtl_peer PUBLIC esesim::compiler verilated_peer)

# The sizes that the proof covers: PEs, FIFO depth, and the bits of a weight, a code and an index.
set(sizes 1,1,12,0,4  2,16,8,0,2  3,1,12,0,4  4,8,12,0,4  5,3,16,0,5  8,2,12,0,4  32,8,12,0,4
  64,8,16,4,4)

function(size_arguments result size)
  string(REPLACE "," ";" values ${size})
  set(names PES DEPTH WEIGHT_BITS CODEBOOK_BITS INDEX_BITS)
  foreach(name value IN ZIP_LISTS names values)
    list(APPEND arguments -G${name}=${value})
  endforeach()
  set(${result} ${arguments} PARENT_SCOPE)
endfunction()

verilated_library(verilated_benches -O0 -DVL_INLINE_OPT=)
foreach(size IN LISTS sizes)
  size_arguments(arguments ${size})
  string(REPLACE "," "_" model Vprobed_${size})
  verilate(verilated_benches PREFIX ${model} TOP_MODULE probed_channel
    SOURCES benches/probed_channel.sv ${hardware} VERILATOR_ARGS ${arguments})
  string(APPEND includes "#include <${model}.h>\n")
  string(APPEND makers " rtl_size<${model}>(${size}),")
endforeach()
file(CONFIGURE OUTPUT verilated_sizes.hpp CONTENT "${includes}#define ESESIM_RTL_SIZES${makers}\n")
target_include_directories(verilated_benches INTERFACE ${CMAKE_CURRENT_BINARY_DIR})

size_arguments(eie_arguments 64,8,16,4,4)
foreach(design ese eie)
  verilate(verilated_benches PREFIX Vexport_${design} TOP_MODULE export_bench
    SOURCES benches/export_bench.sv ${hardware} VERILATOR_ARGS --timing ${${design}_arguments})
endforeach()
hide_warnings(verilated_benches)

# Verilator's run-time library is in the peer already.
get_target_property(bench_sources verilated_benches SOURCES)
get_target_property(peer_sources verilated_peer SOURCES)
list(REMOVE_ITEM bench_sources ${peer_sources})
list(REMOVE_DUPLICATES bench_sources)
set_target_properties(verilated_benches PROPERTIES SOURCES "${bench_sources}")
target_link_libraries(verilated_benches PUBLIC verilated_peer)

esesim_test(rtl proof_test.cpp hardware_test.cpp comparison.cpp lockstep.cpp mock_sources.cpp
  probed_channel.cpp systemc_channel.cpp test_case.cpp)
target_link_libraries(test_rtl PRIVATE verilated_benches rtl_peer)
set_source_files_properties(comparison.cpp PROPERTIES COMPILE_OPTIONS -O2)
