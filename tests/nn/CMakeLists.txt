llas_add_test(nn EACH_ISA SOURCES conv_test.cpp layers_test.cpp)
