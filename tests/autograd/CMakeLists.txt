llas_add_test(autograd SOURCES graph_test.cpp rules_test.cpp)
target_compile_definitions(test_autograd PRIVATE
  AUTOGRAD_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
