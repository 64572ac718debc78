# The benchmark is built with the tests, and `./esesim.sh bench` runs it. It prints ratios and asserts nothing.
esesim_sources(sources .)
add_executable(esesim_bench ${sources})
target_compile_options(esesim_bench PRIVATE -O3)
target_include_directories(esesim_bench PRIVATE ..)
target_link_libraries(esesim_bench PRIVATE esesim_start esesim_tool $<TARGET_NAME_IF_EXISTS:rtl_peer>)
target_compile_definitions(esesim_bench PRIVATE ESESIM_PROGRAM="$<TARGET_FILE:esesim>"
  ESESIM_RTL_PEER=$<TARGET_EXISTS:rtl_peer>)
add_dependencies(esesim_bench esesim)
