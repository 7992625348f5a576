llas_add_test(blas EACH_ISA
  SOURCES gemm_test.cpp level3_test.cpp overlap_test.cpp vector_test.cpp weights_test.cpp)
