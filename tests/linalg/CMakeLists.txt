# Each type costs a minute to compile, so a build under the sanitizers or for an emulator may name fewer.
set(LLAS_TEST_LINALG_TYPES "float;double;std::complex<float>;std::complex<double>" CACHE STRING
    "The element types of the linalg tests, which must include double")
list(JOIN LLAS_TEST_LINALG_TYPES "," types)

llas_add_test(linalg EACH_ISA PROGRAM arrays
  SOURCES kinds_test.cpp hard_test.cpp batch_test.cpp numpy_test.cpp)
target_compile_definitions(test_arrays PRIVATE "LINALG_TYPES=${types}"
  FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
