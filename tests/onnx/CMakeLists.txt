llas_add_test(onnx SOURCES model_test.cpp LIBRARIES llas_onnx)
target_compile_definitions(test_onnx PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

foreach(part classes cli loading outputs)
  add_test(NAME onnx.${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.sh $<TARGET_FILE:llas-onnx>)
endforeach()
foreach(family fused recurrent)
  add_test(NAME onnx.${family}
    COMMAND llas-onnx check ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/${family} --tolerance 1e-5 --absolute 1e-5)
endforeach()
set_tests_properties(onnx.outputs PROPERTIES SKIP_RETURN_CODE 77)
