llas_add_test(autograd SOURCES graph_test.cpp rules_test.cpp)
target_compile_definitions(test_autograd PRIVATE
  AUTOGRAD_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
# The rules are plain code, and take half as long again to compile at -O2.
target_compile_options(test_autograd PRIVATE $<$<CXX_COMPILER_ID:GNU>:-O1>)
