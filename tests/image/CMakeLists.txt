llas_add_test(image SOURCES decode_test.cpp image_test.cpp LIBRARIES llas_image llas::io)
target_compile_definitions(test_image PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
