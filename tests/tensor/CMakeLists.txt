llas_add_test(tensor EACH_ISA PROGRAM arrays
  SOURCES complex_test.cpp elementwise_test.cpp indexing_test.cpp math_test.cpp matmul_test.cpp
          random_test.cpp reduce_test.cpp sort_test.cpp storage_test.cpp view_test.cpp)

llas_add_test(unoptimised SOURCES unoptimised_test.cpp)
target_compile_options(test_unoptimised PRIVATE -O0)
