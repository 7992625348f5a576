llas_add_test(onnx SOURCES model_test.cpp LIBRARIES llas_onnx)
target_compile_definitions(test_onnx PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

foreach(part classes cli outputs)
  add_test(NAME onnx.${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.sh $<TARGET_FILE:llas-onnx>)
endforeach()
set_tests_properties(onnx.outputs PROPERTIES SKIP_RETURN_CODE 77)
