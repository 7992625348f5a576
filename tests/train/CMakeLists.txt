llas_add_test(train EACH_ISA
  SOURCES arguments_test.cpp copies_test.cpp files_test.cpp modules_test.cpp optimizers_test.cpp
          properties_test.cpp rules_test.cpp state_test.cpp training_test.cpp
  LIBRARIES llas::io)
target_compile_definitions(test_train PRIVATE TRAIN_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
