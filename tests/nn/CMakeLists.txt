llas_add_test(nn EACH_ISA PROGRAM routines
  SOURCES attention_test.cpp conv_test.cpp layers_test.cpp quantization_test.cpp)
