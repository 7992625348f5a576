llas_add_test(nn EACH_ISA SOURCES attention_test.cpp conv_test.cpp layers_test.cpp
  quantization_test.cpp)
