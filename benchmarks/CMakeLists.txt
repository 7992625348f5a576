find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(openblas IMPORTED_TARGET openblas)

add_executable(llas-bench
  conv.cpp element_loops.cpp main.cpp tensor.cpp
  blas/levels.cpp gemm/ladder.cpp linalg/command.cpp train/command.cpp
  harness/memory.cpp harness/peak.cpp harness/plot.cpp harness/report.cpp harness/runner.cpp
  harness/timing.cpp
  ../examples/cli/arguments.cpp ../examples/cli/file_uses.cpp)
# Whichever of two such short loops happens to straddle a cache line takes twice as long.
set_source_files_properties(element_loops.cpp PROPERTIES COMPILE_OPTIONS -falign-loops=64)
target_include_directories(llas-bench PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
# With the sanitizers, Clang cannot vectorise the loop that asks for it, and would warn of that.
target_compile_options(llas-bench PRIVATE -fopenmp-simd $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_libraries(llas-bench PRIVATE llas::io llas_warnings CLI11::CLI11)
if(openblas_FOUND)
  target_compile_definitions(llas-bench PRIVATE LLAS_BENCH_OPENBLAS)
  target_link_libraries(llas-bench PRIVATE PkgConfig::openblas)
endif()

# Each result is checked before it is timed, so a short run tests every variant.
add_test(NAME bench.gemm COMMAND llas-bench gemm -q --seconds 0 -s 1,37x70x301 --types f32,f64
                                 --transposes NN,TT -t 1 --plot gemm.svg)
add_test(NAME bench.strassen COMMAND llas-bench gemm -q --seconds 0 -s 1,37x70x301,130x131x1600
                                     -v strassen --types f32,f64 --transposes NN,TT -t 1,2)
foreach(command level1 level3 linalg tensor)
  add_test(NAME bench.${command} COMMAND llas-bench ${command} -q --seconds 0 -s 150 -t 1 --format json)
endforeach()
add_test(NAME bench.conv COMMAND llas-bench conv -q --seconds 0 -s 9x20x20x3x1x1,9x6x6x5x2x6 -t 1)
add_test(NAME bench.train COMMAND llas-bench train -q --seconds 0 -m mlp --types f32,bf16 -t 1)
add_test(NAME bench.plot_folder COMMAND llas-bench level1 -q --seconds 0 -s 1 --plot absent/plot.svg)
set_tests_properties(bench.plot_folder PROPERTIES
  PASS_REGULAR_EXPRESSION "^llas-bench: --plot cannot write 'absent/plot.svg': its folder does not exist")

add_executable(copy_tensors scaling/copy.cpp)
target_link_libraries(copy_tensors PRIVATE llas::io llas_warnings)
