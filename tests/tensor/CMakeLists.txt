llas_add_test(tensor EACH_ISA
  SOURCES elementwise_test.cpp matmul_test.cpp reduce_test.cpp view_test.cpp)
