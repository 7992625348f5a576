add_test(NAME limits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.sh
         $<TARGET_FILE:llas-vit> $<TARGET_FILE:llas-onnx>)
