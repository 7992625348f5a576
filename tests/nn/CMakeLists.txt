llas_add_test(nn EACH_ISA SOURCES layers_test.cpp)
