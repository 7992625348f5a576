llas_add_test(onnx SOURCES model_test.cpp LIBRARIES llas_onnx)
target_compile_definitions(test_onnx PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_test(NAME onnx.cli COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.sh $<TARGET_FILE:llas-onnx>)
