llas_add_test(blas EACH_ISA PROGRAM routines
  SOURCES complex_test.cpp engine_test.cpp gemm_test.cpp int8_test.cpp level2_test.cpp
          level3_test.cpp overlap_test.cpp vector_test.cpp weights_test.cpp)

# The suite "kernel" runs again on each integer and bf16 kernel, or is reported as skipped.
set(kernels ${llas_isas})
if(avx2 IN_LIST llas_isas)
  list(APPEND kernels avx-vnni avx-vnni-as-avx512 avx512-vnni avx512-bf16)
elseif(neon IN_LIST llas_isas)
  list(APPEND kernels neon-dot neon-i8mm neon-bf16)
endif()
list(JOIN kernels " " kernel_names)
target_compile_definitions(test_routines PRIVATE LLAS_TEST_KERNELS="${kernel_names}")
foreach(kernel IN LISTS kernels)
  add_test(NAME kernel.${kernel} COMMAND test_routines --test-suite=kernel)
  set_tests_properties(kernel.${kernel} PROPERTIES
    ENVIRONMENT "LLAS_TEST_KERNEL=${kernel};LLAS_ISA=" SKIP_RETURN_CODE 77)
endforeach()
