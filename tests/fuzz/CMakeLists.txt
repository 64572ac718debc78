option(ESESIM_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
if(NOT ESESIM_FUZZ)
  return()
endif()

add_compile_options(-O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

# The parsers alone: instrumenting the whole program would take far longer.
set(support array array_file array_stream element_type files npy npz output_file safetensors text yaml)
set(workload cells
  checkpoint/checkpoint
  checkpoint/checkpoint_format
  checkpoint/checkpoint_layers
  layers/flow
  interface
  layers/layer_list
  layers/layer_weights
  layers/list_interface
  network_builder
  layers/recurrent_layer
  sparse_matrix)
list(TRANSFORM support REPLACE .+ ${PROJECT_SOURCE_DIR}/sim/support/\\0.cpp)
list(TRANSFORM workload REPLACE .+ ${PROJECT_SOURCE_DIR}/sim/workload/\\0.cpp)
add_library(fuzzed_parsers STATIC ${support} ${workload})
set_target_properties(fuzzed_parsers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(fuzzed_parsers PUBLIC ${PROJECT_SOURCE_DIR}/sim ${PROJECT_SOURCE_DIR}/models)
target_link_libraries(fuzzed_parsers PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PkgConfig::yaml PkgConfig::zip PkgConfig::xxhash)

foreach(parser IN ITEMS npy checkpoint layer_list)
  add_executable(fuzz_${parser} ${parser}_fuzzer.cpp)
  target_link_libraries(fuzz_${parser} PRIVATE fuzzed_parsers)
endforeach()
