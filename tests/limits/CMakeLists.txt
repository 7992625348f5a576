add_test(NAME limits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.sh
         $<TARGET_FILE:llas-vit> $<TARGET_FILE:llas-onnx>)

find_package(ZLIB REQUIRED)
llas_add_test(picture_limits SOURCES picture_test.cpp LIBRARIES llas_image ZLIB::ZLIB)
target_compile_definitions(test_picture_limits PRIVATE
  FIXTURES="${PROJECT_SOURCE_DIR}/tests/image/fixtures")
