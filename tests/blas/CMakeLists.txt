llas_add_test(blas EACH_ISA SOURCES gemm_test.cpp level3_test.cpp vector_test.cpp weights_test.cpp)
# The bits that a cblas gives may depend on its own threads.
if(NOT LLAS_USE_CBLAS)
  llas_add_test(threads EACH_ISA SOURCES threads_test.cpp)
endif()
